//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestDSHProcessesShareOneServer(t *testing.T) {
	u := newDSHUser(t)
	u.describer("").Always(fake.Described("A square of noise."))
	u.connect("deepseek-official")
	first := u.web()
	u.eventually("the server is up", func() bool { return u.serverPID() != 0 })
	pid := u.serverPID()
	conversation := u.web().converse("", "deepseek-official", "text")
	first.close()
	conversation.say("Look.", testenv.PNG(1, 64))
	u.wasTold("A square of noise.")
	if u.serverPID() != pid {
		t.Errorf("the server was process %d and is now %d", pid, u.serverPID())
	}

	server, err := os.FindProcess(pid)
	u.must(err)
	u.must(server.Kill())
	conversation.say("Are you still there?")
	u.wasTold("A square of noise.", "Are you still there?")
	if status := u.vision("status"); !strings.Contains(status, u.listen) {
		t.Errorf("status printed:\n%s", status)
	}

	u.vision("stop")
	time.Sleep(2500 * time.Millisecond) // DSH is open, and its keeper checks each second
	if status, err := u.try(binary, "status"); err == nil || !strings.Contains(status, "stopped") {
		t.Errorf("a stopped server must stay down; status gave %v:\n%s", err, status)
	}
	u.succeeds(u.headless("Hello."))
}

func TestDSHPassesOnAKeyFromItsEnvironment(t *testing.T) {
	u := newDSHUser(t)
	u.write(dshOwnSettings, "describers: []\n")
	u.connect("deepseek-official")
	u.succeeds(u.headless("Hello."))

	// Neither setup nor the running server has seen this describer or its key.
	u.write(dshOwnSettings, strings.Replace(u.read(dshOwnSettings), "describers: []\n", "", 1))
	vision := u.describer("")
	vision.Always(fake.Described("A square of noise."))
	u.succeeds(u.readImage(testenv.PNG(1, 64)))
	u.wasTold("A square of noise.")
	for _, name := range []string{"cordis.patch.yml", "dsh-vision/server.json", "dsh-vision/server.log", "dsh-vision/setup.json"} {
		if text := u.read(name); text == "" || strings.Contains(text, vision.Key) {
			t.Errorf("%s is missing, or holds the key", name)
		}
	}
}

func TestDSHFollowsANewListenAddress(t *testing.T) {
	u := newDSHUser(t)
	u.export("DSH_VISION_LISTEN", "")
	u.describer("listen: " + u.listen + "\n").Always(fake.Described("A square of noise."))
	u.connect("deepseek-official")
	conversation := u.web().converse("", "deepseek-official", "text")
	conversation.say("Hello.")

	moved := testenv.FreeAddress()
	u.write(dshOwnSettings+".new", strings.Replace(u.read(dshOwnSettings), u.listen, moved, 1))
	u.must(os.Rename(u.home+"/"+dshOwnSettings+".new", u.home+"/"+dshOwnSettings))
	u.eventually("the old server has stopped", func() bool { return u.serverPID() == 0 })
	u.listen = moved
	conversation.say("Look.", testenv.PNG(1, 64))
	u.wasTold("A square of noise.")
}
