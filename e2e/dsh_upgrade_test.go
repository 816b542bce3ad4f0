//go:build e2e

package e2e

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestDSHSendsARetinaScreenshot(t *testing.T) {
	u := newDSHUser(t)
	u.describer("").Always(fake.Described("A whole screen."))
	u.connect("deepseek-official")
	var screenshot bytes.Buffer
	u.must(png.Encode(&screenshot, image.NewGray(image.Rect(0, 0, 2880, 1800))))
	u.web().converse("", "deepseek-official", "text").say("Look.", screenshot.Bytes())
	u.wasTold("A whole screen.")
}

func TestDSHLosesNoTurnToAnUpgradeOrADeletedDownload(t *testing.T) {
	u := newDSHUser(t)
	u.describer("").Always(fake.Described("A square of noise."))
	first, second := download(t), download(t)
	u.run(first, "setup", "--yes")
	u.must(os.Remove(first))
	conversation := u.web().converse("", "deepseek-official", "deepseek-v4-pro")
	conversation.say("Hello.")

	// The shell that upgrades lacks the describer's key, which DSH has.
	old, shell := u.serverPID(), *u
	shell.env = append(slices.Clip(u.env), "VISION_API_KEY=")
	upgrade := sync.OnceFunc(func() {
		if printed, err := shell.try(second, "setup", "--yes"); err != nil {
			t.Errorf("the upgrade ended with %v:\n%s", err, printed)
		}
	})
	u.provider.Respond(func(fake.Request) fake.Turn { upgrade(); return fake.Turn{} })
	conversation.say("Go on.")
	conversation.say("Look.", testenv.PNG(1, 64))
	u.wasTold("A square of noise.")
	if u.serverPID() == old {
		t.Error("the server was not replaced")
	}
}
