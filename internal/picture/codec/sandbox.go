package codec

import (
	"compress/gzip"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

//go:embed modules
var modules embed.FS

// Exit statuses of a module, and of the process that runs it.
const (
	statusDamaged     = 1
	statusUnsupported = 3
	statusTooComplex  = 4
)

func errorOf(status int) error {
	switch status {
	case statusDamaged:
		return ErrDamaged
	case statusUnsupported:
		return ErrUnsupported
	case statusTooComplex:
		return ErrTooComplex
	}
	return nil
}

// sandbox is a module that is ready to run.
type sandbox struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

func compile(ctx context.Context, name Module, memory int64, config wazero.RuntimeConfig) (sandbox, error) {
	const pageSize = 1 << 16
	file, err := modules.Open("modules/" + string(name) + ".wasm.gz")
	if err != nil {
		return sandbox{}, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return sandbox{}, err
	}
	code, err := io.ReadAll(unzipped)
	if err != nil {
		return sandbox{}, err
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, config.WithMemoryLimitPages(uint32(memory/pageSize)).WithDebugInfoEnabled(false))
	module, err := runtime.CompileModule(ctx, code)
	if err == nil {
		_, err = wasi_snapshot_preview1.Instantiate(ctx, runtime)
	}
	if err != nil {
		runtime.Close(ctx)
		return sandbox{}, fmt.Errorf("starting the %s decoder: %w", name, err)
	}
	return sandbox{runtime, module}, nil
}

// run returns an exit status. The module is given its two streams and nothing else.
func (s sandbox) run(ctx context.Context, input io.Reader, output io.Writer) int {
	defer s.runtime.Close(ctx)
	_, err := s.runtime.InstantiateModule(ctx, s.module, wazero.NewModuleConfig().WithStdin(input).WithStdout(output))
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*sys.ExitError](err); ok && errorOf(int(exit.ExitCode())) != nil {
		return int(exit.ExitCode())
	}
	return statusTooComplex // it ran out of time, memory or stack
}

var compiled = sync.OnceValue(wazero.NewCompilationCache)

// runHere is several times slower than a process of its own: the code has to
// check in every loop whether to stop.
func runHere(ctx context.Context, name Module, memory int64, input io.Reader, output io.Writer) error {
	s, err := compile(ctx, name, memory, wazero.NewRuntimeConfig().WithCompilationCache(compiled()).WithCloseOnContextDone(true))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeouts[name])
	defer cancel()
	return errorOf(s.run(ctx, input, output))
}
