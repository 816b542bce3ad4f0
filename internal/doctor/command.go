package doctor

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Running is the check of a server that answers.
func Running(health daemon.Health, url string) Check {
	return Server.found(OK, "server_running", "Version %s is running at %s, as process %d", health.Version, url, health.PID)
}

// Run is the doctor command. The keys that count are the server's and not the
// shell's, so it has the server examine itself, by ask, if there is one.
func Run(ctx context.Context, sources settings.Sources, server daemon.Daemon, ask func(ctx context.Context, listen string) (Report, error)) Report {
	report := examine(ctx, sources, server, ask)
	// For the other agents it is the reverse: this shell's variables and folder count.
	if s, err := settings.Load(sources); err == nil {
		others := slices.DeleteFunc(setup.Known(sources.Home), func(agent agents.Agent) bool { return agent.Name() == "dsh" })
		report.Checks = slices.DeleteFunc(report.Checks, func(check Check) bool { return check.Topic == Agents })
		report.Checks = append(report.Checks, checkOthers(ctx, others, sources, s)...)
	}
	return report
}

func examine(ctx context.Context, sources settings.Sources, server daemon.Daemon, ask func(ctx context.Context, listen string) (Report, error)) Report {
	health, err := server.Find(ctx)
	if err != nil {
		return alone(ctx, sources, unreached(server, err))
	}
	var ofServer []Check
	if health.Version != server.Version {
		ofServer = append(ofServer, Server.found(Fault, "server_version_differs", "The server is version %s, but this command is %s", health.Version, server.Version).
			remedy("install_this_version", "Run `dsh-vision setup`, which installs this version; restart a server that you run by hand"))
	}
	report, err := ask(ctx, server.Listen)
	if err != nil {
		return alone(ctx, sources, append(ofServer, Server.found(Fault, "checks_not_run", "The server did not run the checks: %s", err).withRemedy(restart))...)
	}
	for i, check := range report.Checks {
		if check.Topic == Keys && check.Level != OK && os.Getenv(check.Subject) != "" {
			report.Checks[i] = Keys.found(Warning, "key_in_shell_only", "Set in this shell, but the server does not have it").about(check.Subject).
				remedy("restart_from_shell", "Run `dsh-vision stop`, then start your agent or `dsh-vision serve` from this shell")
		}
	}
	report.Checks = append(report.Checks, ofServer...)
	return report
}

func unreached(server daemon.Daemon, err error) Check {
	start := message.New("start_server", "Start your agent, or run `dsh-vision serve`")
	switch output, noOutput := os.Stat(server.OutputFile()); {
	case !errors.Is(err, daemon.ErrDown):
		return Server.failed(Fault, err).remedy("free_address", "Free the address, or give dsh-vision another")
	case server.Stopped():
		return Server.found(Fault, "server_stopped", "The server for %s was stopped", server.Listen).withRemedy(start)
	case noOutput == nil && output.Size() > 0:
		return Server.found(Fault, "server_died", "The server for %s is not running; its last words are in %s", server.Listen, server.OutputFile()).withRemedy(start)
	}
	return Server.found(Fault, "server_down", "The server for %s is not running", server.Listen).withRemedy(start)
}

// alone checks what it can without a server.
func alone(ctx context.Context, sources settings.Sources, ofServer ...Check) Report {
	ofServer = append(ofServer, Server.found(Note, "checked_from_shell", "The rest was checked with this shell's keys and variables, which a server may not have"))
	var report Report
	if a, err := app.Open(ctx, app.Options{Sources: sources, Log: slog.New(slog.DiscardHandler)}); err != nil {
		report = unopened(ctx, sources, err)
	} else {
		defer a.Close()
		report = New(a).Examine(ctx)
	}
	report.Checks = slices.Concat(ofServer, report.Checks)
	return report
}

// unopened is the report of a product that cannot start.
func unopened(ctx context.Context, sources settings.Sources, problem error) Report {
	report := Report{Checks: settingsFaults(problem), Routes: []describe.Outlook{}, Origins: []Origin{}}
	if errors.As(problem, new(app.StoreError)) {
		report.Checks = []Check{Store.failed(Fault, problem).remedy("correct_to_start", "Correct it; the server cannot start until then")}
	}
	s, err := settings.Load(sources)
	if err == nil {
		version, _ := sources.Home.InstalledVersion(ctx) // empty if there is no DSH
		ofDSH, _ := checkDSH(ctx, sources, s, version)
		report.Checks, report.Origins = append(report.Checks, ofDSH...), originsOf(s)
	} else {
		s = settings.Defaults()
		report.Checks = append(report.Checks, DSH.found(Note, "not_checked", "Not checked until that is corrected"))
	}
	report.Checks = append(report.Checks, Describers.found(Note, "not_checked", "Not checked until that is corrected"))
	if reader, err := app.NewOCR(s, sources); err == nil { // or else it is the problem
		report.Checks = append(report.Checks, checkOCR(ctx, reader, s, true)...)
	}
	return report
}
