package document

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"opco/pkg/fault"
)

// PDFs are read by PDFium, as WebAssembly, in a child process: this same
// program, started with engineArgument. Compiled WebAssembly cannot be
// pre-empted, so a file that made it loop would otherwise stall the garbage
// collector, and the whole run with it; checking for cancellation inside it
// makes every file four times slower. A process can simply be killed.

const (
	engineArgument = "--pdf-engine"
	// pdfTimeLimit is for one file, and does not count waiting for an engine.
	pdfTimeLimit = 60 * time.Second
	mostEngines  = 4
)

// init makes any program that links this package, tests included, able to be the engine.
func init() {
	if len(os.Args) == 3 && os.Args[1] == engineArgument {
		if err := serveEngine(os.Stdin, os.Stdout, os.Args[2]); err != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// engine is a child process that reads one PDF at a time. It exits when its input closes.
type engine struct {
	process  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
}

// enginePool starts engines as they are needed and keeps them for the next file.
type enginePool struct {
	slots chan struct{}
	idle  chan *engine
	// starting lets the first engine fill the compilation cache for the rest.
	starting sync.Mutex
}

var engines = sync.OnceValue(func() *enginePool {
	size := min(runtime.GOMAXPROCS(0), mostEngines)
	return &enginePool{slots: make(chan struct{}, size), idle: make(chan *engine, size)}
})

// extract returns as soon as ctx ends. An engine that is still starting then
// goes on, so that its work is cached for next time.
func (p *enginePool) extract(ctx context.Context, data []byte, limit time.Duration) (*pdfFile, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var file *pdfFile
	done := make(chan error, 1)
	go func() {
		defer func() { <-p.slots }()
		var err error
		file, err = p.use(ctx, data, limit)
		done <- err
	}()
	select {
	case err := <-done:
		return file, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *enginePool) use(ctx context.Context, data []byte, limit time.Duration) (*pdfFile, error) {
	e, err := p.take()
	if err != nil {
		return nil, fault.New(fault.Unreadable, "the PDF engine did not start: %w", err).Next("check that 400 MB of memory is free for its first start")
	}
	if ctx.Err() != nil {
		p.idle <- e
		return nil, ctx.Err()
	}
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	spare := context.AfterFunc(timed, func() { _ = e.process.Process.Kill() })
	var file pdfFile
	if err = e.requests.Encode(data); err == nil {
		err = e.replies.Decode(&file)
	}
	if spare() && err == nil {
		p.idle <- e
		return &file, nil
	}
	e.stop()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timed.Err() != nil:
		return nil, tooLarge("the PDF takes more than %s to read", limit)
	}
	return nil, damaged("PDF", fmt.Errorf("it stopped the engine: %w", err))
}

func (p *enginePool) take() (*engine, error) {
	select {
	case e := <-p.idle:
		return e, nil
	default:
	}
	p.starting.Lock()
	defer p.starting.Unlock()
	if cache, err := os.UserCacheDir(); err == nil {
		if e, err := startEngine(filepath.Join(cache, "opco", "pdf-engine")); err == nil {
			return e, nil
		}
	}
	return startEngine("") // the cache is missing, read-only or damaged: slower, but the same
}

func startEngine(cache string) (*engine, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.Command(program, engineArgument, cache)
	process.Args[0] = os.Args[0]
	process.Env = []string{} // it has no use for keys
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	e := &engine{process: process, requests: gob.NewEncoder(in), replies: gob.NewDecoder(out)}
	var problem string
	if err = e.replies.Decode(&problem); err == nil && problem != "" {
		err = errors.New(problem)
	}
	if err != nil {
		e.stop()
		return nil, err
	}
	return e, nil
}

func (e *engine) stop() {
	_ = e.process.Process.Kill()
	_ = e.process.Wait()
}

// serveEngine is the child's side: it says whether it is ready, then answers each file.
func serveEngine(in io.Reader, out io.Writer, cache string) error {
	requests, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	pool, err := openPDFium(cache)
	if err != nil {
		return replies.Encode(err.Error())
	}
	for err = replies.Encode(""); err == nil; {
		var data []byte
		if err := requests.Decode(&data); err != nil {
			return err
		}
		// If the parent was killed, nobody else is left to stop a file that loops.
		watchdog := time.AfterFunc(pdfTimeLimit+5*time.Second, func() { os.Exit(1) })
		err = replies.Encode(extractFile(pool, data))
		watchdog.Stop()
	}
	return err
}
