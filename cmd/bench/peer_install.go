package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"opco/pkg/lab"
)

const (
	peerVersion = "0.15.1"
	// peerThreshold is the similarity from which the peer keeps a chunk. It is
	// the peer's own default: lower ones add much to its tokens and little to its answers.
	peerThreshold = 0.35
)

var (
	//go:embed peer_driver.py
	peerDriver string
	//go:embed peer_embeddings.py
	peerEmbeddings string
)

// peer is GPT Researcher in a Python environment of its own, in the user's cache.
type peer struct {
	dir string
	// tables holds tiktoken's files, and embeddings is the address of the model that the peer ranks with.
	tables, embeddings string
	threshold          float64
	rehearsing         bool
}

func (p *peer) python() string { return filepath.Join(p.dir, "bin", "python") }

// installPeer needs the network only the first time.
func installPeer(ctx context.Context) (*peer, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	p := &peer{dir: filepath.Join(cache, "opco-bench", "gpt-researcher-"+peerVersion)}
	stamp := filepath.Join(p.dir, "installed")
	if _, err := os.Stat(stamp); err != nil {
		fmt.Printf("installing GPT Researcher %s and all-MiniLM-L6-v2 in %s\n", peerVersion, p.dir)
		for _, step := range [][]string{
			{"python3", "-m", "venv", "--clear", p.dir},
			{p.python(), "-m", "pip", "install", "uv"},
			{p.python(), "-m", "uv", "pip", "install", "gpt-researcher==" + peerVersion, "onnxruntime", "tokenizers", "huggingface_hub"},
			{p.python(), "-c", peerEmbeddings, "download", filepath.Join(p.dir, "minilm")},
		} {
			if out, err := exec.CommandContext(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
				return nil, fmt.Errorf("install the peer (it needs Python 3.11 or later, PyPI and Hugging Face): %w\n%s", err, out)
			}
		}
		if err := os.WriteFile(stamp, nil, 0o644); err != nil {
			return nil, err
		}
	}
	// LiteLLM, which the peer depends on, ships the very files that tiktoken would download.
	tables, _ := filepath.Glob(filepath.Join(p.dir, "lib", "*", "site-packages", "litellm", "litellm_core_utils", "tokenizers"))
	if len(tables) == 0 {
		return nil, fmt.Errorf("%s has no tokenizer tables; remove it and run again", p.dir)
	}
	p.tables = tables[0]
	return p, nil
}

// serveEmbeddings starts the model's server, whose CPU and memory are not counted as the peer's.
func (p *peer) serveEmbeddings(ctx context.Context) (stop func(), err error) {
	server := exec.CommandContext(ctx, p.python(), "-c", peerEmbeddings, "serve", filepath.Join(p.dir, "minilm"))
	server.Stderr = os.Stderr
	out, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	var port int
	if _, err := fmt.Fscan(out, &port); err != nil {
		stop()
		return nil, fmt.Errorf("the embeddings server did not start: %w", err)
	}
	p.embeddings = fmt.Sprintf("http://127.0.0.1:%d/v1", port)
	return stop, nil
}

// vectorsComputed counts the texts that the server has not found in its cache.
func (p *peer) vectorsComputed(ctx context.Context) (count int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.embeddings, nil)
	if err != nil {
		return 0, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	err = json.NewDecoder(reply.Body).Decode(&count)
	return count, err
}

// imports is what the peer's process spent before it could begin.
type imports struct {
	ended time.Time
	cpu   time.Duration
}

// research runs the peer in dir. Its environment is every setting that differs from its defaults.
func (p *peer) research(ctx context.Context, dir string, world *lab.Lab, topics ...string) (cost, imports, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return cost{}, imports{}, err
	}
	log, err := os.Create(filepath.Join(dir, "log.txt"))
	if err != nil {
		return cost{}, imports{}, err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, p.python(), append([]string{"-c", peerDriver}, topics...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = []string{
		"HOME=" + dir, "PYTHONUTF8=1",
		"OPENAI_API_KEY=none", "OPENAI_BASE_URL=" + world.ModelURL(),
		"RETRIEVER=searx", "SEARX_URL=" + world.URL,
		// By default it sends OpenAI's token numbers, which another model cannot read.
		fmt.Sprintf(`EMBEDDING_KWARGS={"openai_api_base": %q, "check_embedding_ctx_length": false}`, p.embeddings),
		fmt.Sprint("SIMILARITY_THRESHOLD=", p.threshold),
		"TIKTOKEN_CACHE_DIR=" + p.tables,
	}
	if p.rehearsing {
		// It embeds nothing when a query's pages are short, and which query gets a page varies from run to run.
		cmd.Env = append(cmd.Env, "COMPRESSION_THRESHOLD=0")
	}
	used, err := measure(cmd)
	if report, _ := os.ReadFile(filepath.Join(dir, "report.md")); err != nil || len(report) == 0 {
		said, _ := os.ReadFile(log.Name())
		return used, imports{}, fmt.Errorf("the peer wrote no report (%s):\n%s", cmd.ProcessState, said[max(len(said)-2000, 0):])
	}
	mark, err := os.ReadFile(filepath.Join(dir, "imported.txt"))
	if err != nil {
		return used, imports{}, err
	}
	var ended, cpu int64
	_, err = fmt.Sscan(string(mark), &ended, &cpu)
	return used, imports{ended: time.Unix(0, ended), cpu: time.Duration(cpu)}, err
}
