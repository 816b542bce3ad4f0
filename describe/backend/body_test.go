package backend

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestFilledBodyEqualsPlainEncoding(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, 2, 3, 12287, 12288, 12289, 30001} {
		data := make([]byte, size)
		_, _ = random.Read(data)
		slots := slotsFor([]Image{{Data: data}, {Data: data[:size/2]}})
		length, open, err := slots.fill([]byte("<" + slots.base64() + "|" + slots.base64() + ">"))
		if err != nil {
			t.Fatal(err)
		}
		want := "<" + base64.StdEncoding.EncodeToString(data) + "|" + base64.StdEncoding.EncodeToString(data[:size/2]) + ">"
		body, _ := open()
		if err := iotest.TestReader(body, []byte(want)); err != nil || length != int64(len(want)) {
			t.Errorf("%d bytes: length %d, want %d; %v", size, length, len(want), err)
		}
	}
}
