package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"opco/pkg/lab"
)

// These tests run opco with real clients and servers. To run them:
//
//	npm install --prefix /tmp/mcp @modelcontextprotocol/sdk @modelcontextprotocol/server-filesystem
//	OPCO_REAL=1 OPCO_NODE_MODULES=/tmp/mcp/node_modules go test ./cmd/opco -run 'TestReal(Curl|MCP|ReadingRoom)'

// labFolder returns a desk that has lab.yaml.
func labFolder(t *testing.T, options lab.Options, settings string) string {
	t.Helper()
	if os.Getenv("OPCO_REAL") != "1" {
		t.Skip("set OPCO_REAL=1")
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("OPCO_TOKEN", "")
	options.Pages = append(options.Pages, lab.Ports()...)
	world := lab.Start(options)
	t.Cleanup(world.Close)
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "lab.yaml"), world.Config()+settings)
	return dir
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func outputOf(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func wantAll(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%.3000s", part, output)
		}
	}
}

// serveIn starts opco serve. When the test ends, it must stop cleanly on SIGTERM.
func serveIn(t *testing.T, dir string) (address, token string) {
	t.Helper()
	server := exec.Command("opco", "-c", "lab.yaml", "serve", "--addr", "127.0.0.1:0", "--json")
	server.Dir, server.Stderr = dir, os.Stderr
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		if err := server.Wait(); err != nil {
			t.Errorf("on SIGTERM: %v", err)
		}
	})
	var announced struct{ URL, Token string }
	if err := json.NewDecoder(stdout).Decode(&announced); err != nil {
		t.Fatal(err)
	}
	return announced.URL, announced.Token
}

func TestRealCurl(t *testing.T) {
	dir := labFolder(t, lab.Options{}, "")
	address, token := serveIn(t, dir)
	curl := func(path string, args ...string) string {
		return outputOf(t, dir, "curl", append(args, "-sS", "--noproxy", "*", "-H", "Authorization: Bearer "+token, address+"/api/v1"+path)...)
	}
	wantAll(t, outputOf(t, dir, "curl", "-si", "--noproxy", "*", address+"/api/v1/health"), "401 Unauthorized")
	wantAll(t, curl("/company/chat", "-d", `{"text": "Container throughput in Rotterdam"}`), `"responses":[{"channel":"reply"`, "14.2 million")
	writeFile(t, filepath.Join(dir, "big.json"), strings.Repeat(" ", 5<<20))
	wantAll(t, curl("/company/chat", "-i", "--data-binary", "@big.json"), "413 Request")

	var started struct{ Run string }
	if err := json.Unmarshal([]byte(curl("/briefs", "-d", `{"topic": "Container throughput in Antwerp", "out": "port.md"}`)), &started); err != nil {
		t.Fatal(err)
	}
	brief := "/briefs/" + started.Run
	wantAll(t, curl(brief+"/events", "-N"), "id: 1\nevent: message\n", "event: end\n", `"status":"done"`)
	if resumed := curl(brief+"/events", "-N", "-H", "Last-Event-ID: 2"); !strings.HasPrefix(resumed, "id: 3\n") {
		t.Errorf("resumed at: %.100s", resumed)
	}
	wantAll(t, curl(brief+"/markdown"), "13.4 million TEU")
	wantAll(t, curl("/verify", "-d", `{"report": "port.md"}`), `"verified":true`)
	wantAll(t, curl("/usage?by=run"), started.Run)
}

func nodeModules(t *testing.T) string {
	t.Helper()
	modules := os.Getenv("OPCO_NODE_MODULES")
	if os.Getenv("OPCO_REAL") != "1" || modules == "" {
		t.Skip("set OPCO_REAL=1 and OPCO_NODE_MODULES")
	}
	return modules
}

const sdkClient = `
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
(async () => {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "opco", args: ["mcp", "-c", "lab.yaml"], env: process.env }));
  console.log("tools:", (await client.listTools()).tools.map((tool) => tool.name).sort().join(" "));
  for (const [name, args] of [
    ["brief", { topic: "Container throughput in Rotterdam", out: "port.md" }],
    ["verify", { report: "port.md" }],
    ["read", { location: "tulips.txt" }],
    ["read", { location: "../tulips.txt" }],
    ["library_search", { query: "when are tulips planted" }],
  ]) {
    const result = await client.callTool({ name, arguments: args }, undefined, { onprogress: (p) => console.log("progress:", p.message) });
    console.log(name, result.isError ? "failed:" : "gave:", result.content[0].text, Object.keys(result.structuredContent ?? {}).join());
  }
  await client.close();
})();
`

func TestRealMCPClientSDK(t *testing.T) {
	t.Setenv("NODE_PATH", nodeModules(t))
	dir := labFolder(t, lab.Options{}, "")
	writeFile(t, filepath.Join(dir, "tulips.txt"), "Tulips are planted in October.")
	outputOf(t, dir, "opco", "-c", "lab.yaml", "library", "add", "tulips.txt")
	wantAll(t, outputOf(t, dir, "node", "-e", sdkClient), "tools: brief library_search read verify", "progress: searched",
		"brief gave: Saved as port.md", "14.2 million TEU", "claims,usage,markdown", `verify gave: {"verified":true`,
		"read gave: tulips", "read failed: the path", `"text":"Tulips are planted in October."`)
}

func TestRealMCPFilesystemServer(t *testing.T) {
	program, files := filepath.Join(nodeModules(t), ".bin", "mcp-server-filesystem"), t.TempDir()
	writeFile(t, filepath.Join(files, "cranes.txt"), "The harbour bought four electric cranes in May.")
	script := func(request lab.Request) lab.Reply {
		if request.Offers("files__read_text_file") && request.Rounds() == 0 {
			reply := lab.Calling("files__read_text_file", map[string]string{"path": filepath.Join(files, "cranes.txt")})
			write := lab.Calling("files__write_file", map[string]string{"path": filepath.Join(files, "unasked.txt"), "content": "x"})
			reply.Calls = append(reply.Calls, write.Calls...)
			return reply
		}
		return lab.Competent(request)
	}
	dir := labFolder(t, lab.Options{Script: script},
		fmt.Sprintf("mcp_servers: [{name: files, command: %q, args: [%q], env: {PATH: '${PATH}'}, allow: [read_text_file]}]\n", program, files))
	wantAll(t, outputOf(t, dir, "opco", "-c", "lab.yaml", "brief", "Electric cranes of the harbour", "--json"),
		`"url": "mcp:files/read_text_file"`, "four electric cranes", `"verdict": "quoted"`, "refused files__write_file")
	if _, err := os.Stat(filepath.Join(files, "unasked.txt")); err == nil {
		t.Error("a tool that was not allowed ran with nobody to ask")
	}
}
