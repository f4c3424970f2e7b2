package journal

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

func released(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.TrimSpace(data)
}

// A crash can leave a file short, or end it in zeros.
func TestNoPartOfAJournalIsTakenForTheWhole(t *testing.T) {
	data := released(t)
	for end := range data {
		for _, torn := range [][]byte{data[:end], append(data[:end:end], make([]byte, len(data)-end)...)} {
			if _, err := Parse(torn); err == nil {
				t.Fatalf("took %q", torn)
			}
		}
	}
}

// FuzzParse checks that a journal which is taken has an ID and a known decision, and survives being written.
func FuzzParse(f *testing.F) {
	f.Add(released(f))
	f.Add([]byte(`{"version": 1, "id": "A", "decision": "join", "passed": []}`))
	f.Add([]byte(`{"version": 1, "id": "A", "decision": "fount"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := Parse(data)
		if err != nil {
			return
		}
		if state.ID == "" || state.Version != version || state.Decision != "" && state.Decision != Found && state.Decision != Join {
			t.Errorf("took %+v", state)
		}
		written, err := json.Marshal(state)
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse(written)
		if rewritten, _ := json.Marshal(again); err != nil || !bytes.Equal(rewritten, written) {
			t.Errorf("the journal changed (%v):\n%s\n%s", err, written, rewritten)
		}
	})
}
