// Shows a run's progress. The server draws everything else, so a new question or the end is a reload.
"use strict";

const { run, ended, question } = document.getElementById("run").dataset;
const log = document.getElementById("log");
const stage = document.getElementById("stage");
const shown = new Set();
let events;

function show({ kind, text }) {
  if (kind === "working") {
    if (stage) stage.textContent = text + "…";
  } else if (!shown.has(text)) {
    shown.add(text);
    log.append(Object.assign(document.createElement("li"), { className: kind, textContent: text }));
  }
}

function follow() {
  events = new EventSource(`/runs/${run}/events`);
  events.addEventListener("line", (event) => show(JSON.parse(event.data)));
  events.addEventListener("question", (event) => JSON.parse(event.data) !== question && location.reload());
  events.addEventListener("end", () => {
    events.close();
    if (!ended) location.reload();
  });
  events.addEventListener("error", () => stage && (stage.textContent = "reconnecting…"));
}

// A browser allows a server six connections, so a tab in the background gives its own up.
document.addEventListener("visibilitychange", () => {
  events.close();
  if (!document.hidden) follow();
});
document.addEventListener("submit", () => events.close());
follow();
