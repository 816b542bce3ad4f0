package wire

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Turn tells where in a conversation some media stands. A turn is all that a
// client sends between two replies of the model. It is known by the words
// around it, since clients trim old turns and move cache_control on.
type Turn struct {
	// Asked is the same from the request in which the turn is the newest, on.
	Asked string
	// Answered also covers the reply and the turn after it, which tell apart
	// conversations that began alike. For the newest turn it covers its own words.
	Answered string
	// Newest is true until the model has replied.
	Newest bool
}

var callIDPaths = [][]string{{"call_id"}, {"tool_calls", items, "id"}, {"content", items, "id"}}

// Turns returns a function that gives each media's turn.
func (r *Request) Turns() func(*Media) Turn {
	type exchange struct {
		reply, words []string // the reply comes first
		opens        bool     // a conversation; a batch has several
	}
	var exchanges []exchange
	numbers := make([]int, len(r.messages))
	for i, message := range r.messages {
		isReply := isReply(message)
		switch {
		case !message.exists():
			exchanges = append(exchanges, exchange{opens: true, reply: r.root.texts("previous_response_id")})
		case isReply && exchanges[len(exchanges)-1].words != nil:
			exchanges = append(exchanges, exchange{})
		}
		numbers[i] = len(exchanges) - 1
		last := &exchanges[numbers[i]]
		var said []string
		for text := range textsOf(message) {
			said = append(said, text.text())
		}
		switch {
		case isReply:
			for _, path := range callIDPaths {
				said = append(said, message.texts(path...)...)
			}
			last.reply = append(last.reply, said...)
		case message.has("role", "system", "developer"): // these may hold the time
		case message.exists():
			last.words = append(last.words, strings.Join(said, ""))
		}
	}

	turns := make([]Turn, len(exchanges))
	repeats := map[string]int{}
	for i, e := range exchanges {
		if e.opens {
			clear(repeats)
		}
		before := fingerprint(e.reply)
		repeats[before]++
		// A reply that ends the request is a prefill, which the model has yet to finish.
		newest := i+1 == len(exchanges) || exchanges[i+1].opens || exchanges[i+1].words == nil
		after := e.words
		if !newest {
			after = []string{fingerprint(exchanges[i+1].reply), fingerprint(exchanges[i+1].words)}
		}
		asked := fmt.Sprint(before, " ", repeats[before])
		turns[i] = Turn{Asked: asked, Answered: asked + " " + fingerprint(after), Newest: newest}
	}
	return func(m *Media) Turn { return turns[numbers[m.message]] }
}

func isReply(message value) bool {
	itemType := message.get("type").short()
	return message.has("role", "assistant", "model") || itemType == "reasoning" || strings.HasSuffix(itemType, "_call")
}

func fingerprint(texts []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(texts, ""))))
}
