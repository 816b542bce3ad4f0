package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// TestMain lets the test binary play the server, as a process of its own.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	listener, err := net.Listen("tcp", os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	time.AfterFunc(time.Minute, func() { os.Exit(2) })
	_ = http.Serve(listener, serverOf(os.Args[3], os.Args[4], func() { os.Exit(0) }))
}

func serverOf(home, version string, stop func()) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+HealthPath, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(Health{Name: Name, Version: version, PID: os.Getpid(), Home: home})
	})
	mux.HandleFunc("POST "+StopPath, func(http.ResponseWriter, *http.Request) { time.AfterFunc(20*time.Millisecond, stop) })
	return mux
}

func needs(entries ...string) func() []string { return func() []string { return entries } }

func newDaemon(t *testing.T) Daemon {
	d := Daemon{Home: t.TempDir(), Dir: t.TempDir(), Env: []string{"GORACE=atexit_sleep_ms=0"}, Needs: needs()}.as(testenv.FreeAddress(), "1")
	t.Cleanup(func() { _, _ = d.Stop(context.WithoutCancel(t.Context())) })
	return d
}

func (d Daemon) as(listen, version string) Daemon {
	program, _ := os.Executable()
	d.Listen, d.Version, d.Command = listen, version, []string{program, "serve", listen, d.Home, version}
	return d
}

// occupy puts a server that the daemon did not start on its address.
func occupy(t *testing.T, d Daemon, handler http.Handler) Daemon {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return d.as(server.Listener.Addr().String(), d.Version)
}

func start(t *testing.T, d Daemon) Health {
	t.Helper()
	health, err := d.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return health
}

func isDown(t *testing.T, d Daemon) bool {
	_, err := d.Find(t.Context())
	return errors.Is(err, ErrDown)
}

func TestManyStartsShareOneServer(t *testing.T) {
	d := newDaemon(t)
	var group sync.WaitGroup
	pids := make([]int, 4)
	for i := range pids {
		group.Go(func() {
			health, err := d.Start(t.Context())
			if pids[i] = health.PID; err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, pid := range pids {
		if pid != d.lastLaunch().PID {
			t.Errorf("got servers %v, and %d was the last started", pids, d.lastLaunch().PID)
		}
	}
}

func TestADeadServerIsRevivedAndAStoppedOneIsNot(t *testing.T) {
	d := newDaemon(t)
	first := start(t, d)
	process, _ := os.FindProcess(first.PID)
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	for !isDown(t, d) {
		time.Sleep(pollEvery)
	}
	if err := d.Revive(t.Context()); err != nil || isDown(t, d) {
		t.Fatalf("not revived: %v", err)
	}
	if ran, err := d.Stop(t.Context()); err != nil || !ran {
		t.Fatalf("Stop = %v, %v", ran, err)
	}
	if err := d.Revive(t.Context()); err != nil || !isDown(t, d) {
		t.Fatalf("a stopped server came back: %v", err)
	}
	if ran, err := d.Stop(t.Context()); err != nil || ran {
		t.Errorf("a second Stop = %v, %v", ran, err)
	}
	if start(t, d); d.Stopped() {
		t.Error("Start did not lift the stop")
	}
}

func TestStartReplacesAnOutdatedServer(t *testing.T) {
	d := newDaemon(t)
	d.Needs = needs("A_KEY=first-secret")
	first := start(t, d)

	d.Needs = needs()
	if start(t, d).PID != first.PID {
		t.Error("a DSH without the key replaced the server that has it")
	}
	d.Needs = needs("A_KEY=second-secret")
	if start(t, d).PID == first.PID {
		t.Error("a new key did not reach the server")
	}
	if record, _ := os.ReadFile(d.launchFile()); bytes.Contains(record, []byte("secret")) {
		t.Errorf("a key was written down: %s", record)
	}
	if health := start(t, d.as(d.Listen, "2")); health.Version != "2" {
		t.Errorf("version %s is still running", health.Version)
	}
	// An older DSH is still open, and must not fight over it.
	if err := d.Revive(t.Context()); err != nil {
		t.Fatal(err)
	}
	if health, _ := d.Find(t.Context()); health.Version != "2" {
		t.Errorf("version %s took over", health.Version)
	}
}

func TestATakenAddressIsLeftAloneAndNamesItsRemedy(t *testing.T) {
	d := newDaemon(t)
	stopped := func() { t.Error("someone else's server was stopped") }
	for want, handler := range map[error]http.Handler{
		ErrForeign:   http.NotFoundHandler(),
		ErrOtherHome: serverOf(t.TempDir(), "1", stopped),
	} {
		taken := occupy(t, d, handler)
		_, startErr := taken.Start(t.Context())
		_, stopErr := taken.Stop(t.Context())
		for _, err := range []error{startErr, stopErr} {
			if !errors.Is(err, want) || !strings.Contains(err.Error(), `another port under "listen"`) {
				t.Errorf("got %v, want %v with its remedy", err, want)
			}
		}
	}
}

func TestAFailedStartSaysWhatTheServerSaid(t *testing.T) {
	d := newDaemon(t)
	d.Command[2] = "no-port"
	for range 2 {
		if _, err := d.Start(t.Context()); err == nil || strings.Count(err.Error(), "missing port") != 1 {
			t.Errorf("got %v", err)
		}
	}
}

func TestKeeper(t *testing.T) {
	d := newDaemon(t)
	var log bytes.Buffer
	var started []string
	current, fault := d, errors.New("bad settings")
	keeper := Keeper{
		Load:    func() (Daemon, error) { return current, fault },
		Started: func(_ context.Context, listen string) error { started = append(started, listen); return nil },
		Log:     slog.New(slog.NewTextHandler(&log, nil)),
	}
	keeper.Check(t.Context())
	if keeper.Check(t.Context()) || strings.Count(log.String(), "bad settings") != 1 {
		t.Errorf("a lasting fault must be logged once: %s", &log)
	}

	fault = nil
	keeper.Check(t.Context())
	keeper.Check(t.Context())
	current = d.as(testenv.FreeAddress(), "1")
	if !keeper.Check(t.Context()) || isDown(t, current) || !isDown(t, d) {
		t.Errorf("the server did not move: %s", &log)
	}
	if want := d.Listen + " " + current.Listen; strings.Join(started, " ") != want {
		t.Errorf("started on %v, want %s", started, want)
	}

	current = occupy(t, d, serverOf(d.Home, "0", func() { t.Error("the user's own server was stopped") }))
	if !keeper.Check(t.Context()) || !strings.Contains(log.String(), "started by hand and is version 0") {
		t.Errorf("no word of the other version: %s", &log)
	}
}

func TestURL(t *testing.T) {
	for listen, want := range map[string]string{
		"127.0.0.1:1": "http://127.0.0.1:1", ":1": "http://127.0.0.1:1", "0.0.0.0:1": "http://127.0.0.1:1",
		"[::]:1": "http://127.0.0.1:1", "[::1]:1": "http://[::1]:1", "localhost:1": "http://localhost:1",
	} {
		if got := URL(listen); got != want {
			t.Errorf("URL(%q) = %q, want %q", listen, got, want)
		}
	}
}

func TestUpgradeReplacesOnlyAServerInTheBackground(t *testing.T) {
	d := newDaemon(t)
	if upgraded, err := d.Upgrade(t.Context()); upgraded || err != nil || !isDown(t, d) {
		t.Fatalf("with no server, Upgrade = %v, %v", upgraded, err)
	}
	start(t, d)
	upgraded, err := d.as(d.Listen, "2").Upgrade(t.Context())
	if health, _ := d.Find(t.Context()); !upgraded || err != nil || health.Version != "2" {
		t.Errorf("Upgrade = %v, %v, and version %q runs", upgraded, err, health.Version)
	}
	withKey := d.as(d.Listen, "3")
	withKey.Needs = needs("A_KEY=of-the-agent")
	start(t, withKey)
	if upgraded, err := d.Upgrade(t.Context()); !upgraded || err != nil || !isDown(t, d) || d.Stopped() {
		t.Errorf("a shell without the key must leave the start to an agent; Upgrade = %v, %v", upgraded, err)
	}
	byHand := occupy(t, d, serverOf(d.Home, "0", func() { t.Error("the user's own server was stopped") }))
	if upgraded, err := byHand.Upgrade(t.Context()); upgraded || err != nil {
		t.Errorf("with the user's own server, Upgrade = %v, %v", upgraded, err)
	}
}
