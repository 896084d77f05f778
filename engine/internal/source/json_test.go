package source

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func TestJSONSurrogatePairs(t *testing.T) {
	const text = `{"pair": "a\ud83d\uDE00", "escaped": "\\ud83d\\ude00", "after": 1}`
	documents, err := NewFile("a.json", []byte(text), model.DefaultLimits()).Documents()
	if err != nil {
		t.Fatal(err)
	}
	if manifest := documents[0].Manifest(); manifest["pair"] != "a\U0001F600" || manifest["escaped"] != `\ud83d\ude00` {
		t.Errorf("got %q", manifest)
	}
	if got, want := documents[0].Object().Field("after").Position().Column, strings.Index(text, `"after"`)+1; got != want {
		t.Errorf("the next key is at column %d, want %d", got, want)
	}
}

func FuzzWithoutSurrogates(f *testing.F) {
	f.Add(`{"a": "\ud83d\ude00 \\ \ud83d", "b\"": "\uD83D\uDE00"}`)
	f.Fuzz(func(t *testing.T, text string) {
		respelled := withoutSurrogates(text)
		if len(respelled) != len(text) || !json.Valid([]byte(text)) && respelled != text {
			t.Errorf("%q became %q", text, respelled)
		}
	})
}
