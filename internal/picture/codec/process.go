package codec

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// Command is a command line that calls [Serve] with any further arguments, or
// nil. A process of its own can be killed at any time, and gives all its memory back.
var Command []string

// statusOffset keeps a module's statuses apart from those of a command that fails or panics.
const statusOffset = 100

func start(ctx context.Context, name Module, memory int64, input io.Reader, output io.Writer) error {
	if Command == nil {
		return runHere(ctx, name, memory, input, output)
	}
	cmd := exec.CommandContext(ctx, Command[0], slices.Concat(Command[1:], []string{string(name), fmt.Sprint(memory)})...)
	cmd.Stdin, cmd.Stdout = input, output
	if cmd.Start() != nil { // an upgrade has moved the program
		return runHere(ctx, name, memory, input, output)
	}
	err := cmd.Wait()
	if err == nil {
		return nil
	}
	if ofFile := errorOf(cmd.ProcessState.ExitCode() - statusOffset); ofFile != nil {
		return ofFile
	}
	return fmt.Errorf("running the %s decoder: %w", name, err)
}

// Serve is the other end of [Command], and ends the process over a bad file.
// It keeps compiled modules in cacheDir, if it can.
func Serve(ctx context.Context, cacheDir string, args []string) error {
	if len(args) != 2 {
		return errors.New("want a module and its memory")
	}
	name := Module(args[0])
	memory, err := strconv.ParseInt(args[1], 10, 64)
	if err != nil {
		return err
	}
	// Memory that is reserved at once is never copied, and costs nothing until it is used.
	config := wazero.NewRuntimeConfig().WithMemoryCapacityFromMax(true)
	ctx = experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 2))
	var s sandbox
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err == nil {
		s, err = compile(ctx, name, memory, config.WithCompilationCache(cache))
	}
	if err != nil {
		s, err = compile(ctx, name, memory, config)
	}
	if err != nil {
		return err
	}

	// This timer ends an endless drawing even if the parent has died. It needs a thread
	// of its own, and no garbage collection, which would wait for the module to return.
	debug.FreeOSMemory()
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(1<<63 - 1)
	runtime.GOMAXPROCS(2)
	time.AfterFunc(timeouts[name], func() { os.Exit(statusOffset + statusTooComplex) })

	output := bufio.NewWriterSize(os.Stdout, 1<<16)
	status := s.run(ctx, os.Stdin, output)
	if status != 0 {
		os.Exit(statusOffset + status)
	}
	return output.Flush()
}
