"""Serves all-MiniLM-L6-v2 as OpenAI's embeddings endpoint, on loopback.

Usage: peer_embeddings.py download|serve FOLDER

FOLDER holds the model, and every vector that has been made: a hosted endpoint
is quick, and a small machine's slowness must not be added to a client's wait.
The server prints its port. GET gives the number of vectors that it has had to
compute.
"""

import base64
import json
import sqlite3
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, VOCABULARY = "onnx/model.onnx", "tokenizer.json"
MOST_TOKENS = 256  # as the model was published


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / VOCABULARY))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.model = onnxruntime.InferenceSession(str(folder / WEIGHTS), options)
        self.known = sqlite3.connect(folder / "vectors.db", check_same_thread=False)
        self.known.execute(
            "CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector)"
        )
        self.lock = threading.Lock()
        self.computed = 0

    def embed(self, texts: list[str]) -> list[bytes]:
        with self.lock, self.known:
            return [self.recall(text) or self.compute(text) for text in texts]

    def recall(self, text: str) -> bytes | None:
        row = self.known.execute(
            "SELECT vector FROM vectors WHERE text = ?", [text]
        ).fetchone()
        return bytes(row[0]) if row else None

    def compute(self, text: str) -> bytes:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self.model.run(None, inputs)[0][0].mean(axis=0)
        vector = bytes((mean / np.linalg.norm(mean)).astype("<f4"))
        self.known.execute("INSERT INTO vectors VALUES (?, ?)", [text, vector])
        self.computed += 1
        return vector


def serve(embedder: Embedder) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.reply(embedder.computed)

        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            texts = (
                [asked["input"]] if isinstance(asked["input"], str) else asked["input"]
            )
            # OpenAI's client asks for base64 unless it is told otherwise.
            data = [
                {
                    "object": "embedding",
                    "index": i,
                    "embedding": base64.b64encode(vector).decode(),
                }
                for i, vector in enumerate(embedder.embed(texts))
            ]
            self.reply({"object": "list", "model": asked["model"], "data": data})

        def reply(self, value: object) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """Only errors are logged."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    action, folder = sys.argv[1:]
    if action == "download":
        for name in (WEIGHTS, VOCABULARY):
            hf_hub_download(REPOSITORY, name, local_dir=folder)
    else:
        serve(Embedder(Path(folder)))
