package document

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime/debug"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// CompileCommand is a command line that calls Compile, or nil. Compiling takes
// 400 MiB for a few seconds, once, which a server leaves to another process.
var CompileCommand []string

// compiler makes documents that arrive together share one compilation.
var compiler struct {
	sync.Mutex
	inMemory wazero.CompilationCache // for when no folder can keep the result
}

// firstFile is a PDF that has come before PDFium is compiled.
type firstFile struct {
	PDF     []byte
	Options Options
}

// start returns a sandbox for a PDF.
func start(ctx context.Context, pdf []byte, options Options) (sandbox, error) {
	compiler.Lock()
	defer compiler.Unlock()
	cached, _ := fs.Glob(os.DirFS(options.CacheDir), "wazero-*/*")
	if len(cached) == 0 && compiler.inMemory == nil {
		defer func() { go debug.FreeOSMemory() }()
		if err := (firstFile{pdf, options}).prepare(ctx); isUnreadable(err) {
			return sandbox{}, err
		}
	}
	if options.CacheDir != "" && (compiler.inMemory == nil || len(cached) > 0) {
		s, err := startCached(ctx, options.CacheDir)
		if err == nil || ctx.Err() != nil {
			return s, err
		}
	}
	if compiler.inMemory == nil {
		compiler.inMemory = wazero.NewCompilationCache()
	}
	return startSandbox(ctx, wazero.NewRuntimeConfig().WithCompilationCache(compiler.inMemory))
}

// startCached keeps nothing in memory once its sandbox is closed.
func startCached(ctx context.Context, dir string) (sandbox, error) {
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return sandbox{}, err
	}
	s, err := startSandbox(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	if err != nil {
		return sandbox{}, errors.Join(err, cache.Close(ctx))
	}
	s.cleanup = func() { _ = cache.Close(ctx) }
	return s, nil
}

func (f firstFile) prepare(ctx context.Context) error {
	if CompileCommand == nil {
		return f.try(ctx)
	}
	input, _ := json.Marshal(f) // its fields are all plain
	cmd := exec.CommandContext(ctx, CompileCommand[0], CompileCommand[1:]...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil || len(output) == 0 {
		return err
	}
	var verdict picture.UnreadableError
	return cmp.Or[error](json.Unmarshal(output, &verdict.Reason), &verdict)
}

// Compile is the other end of CompileCommand. It fills the cache folder, or else writes why the file is unreadable.
func Compile(ctx context.Context, input io.Reader, output io.Writer) error {
	var f firstFile
	if err := json.NewDecoder(input).Decode(&f); err != nil {
		return err
	}
	if err := f.try(ctx); isUnreadable(err) {
		return json.NewEncoder(output).Encode(message.Of(err))
	}
	debug.FreeOSMemory()
	_, err := startCached(ctx, f.Options.CacheDir)
	return err
}

// interpreterTimeout is there because a huge file can take the interpreter longer than the compiler would.
var interpreterTimeout = 3 * time.Second

// try opens the file in the interpreter, which starts in half a second, so that
// a bad file is refused without the wait for the compiler.
func (f firstFile) try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, interpreterTimeout)
	defer cancel()
	s, err := startSandbox(ctx, wazero.NewRuntimeConfigInterpreter())
	if err != nil {
		return err
	}
	defer s.close()
	r, err := s.open(ctx, f.PDF)
	if err == nil {
		_, err = f.Options.choose(r.pages)
	}
	return err
}
