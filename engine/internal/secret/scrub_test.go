package secret

import (
	"fmt"
	"sync"
	"testing"
)

func TestScrub(t *testing.T) {
	const kustomization = "secretGenerator:\n- literals: [pin=12, debug=true, env=production, hunter2, token=tok-12345-abcde]\n"
	var fromText, fromManifest Scrubber
	fromText.AddText("kustomization.yaml", kustomization)
	fromManifest.AddManifest(decode(t, kustomization))
	for message, want := range map[string]string{
		"sources [pin=12 debug=true hunter2]: invalid source hunter2, expected": "sources [pin=(masked) debug=(masked) (masked)]: invalid source (masked), expected",
		"line 12: true is not a string":                                         "line 12: true is not a string",
		"overlays/production/a.yaml is missing":                                 "overlays/production/a.yaml is missing",
		`unexpected "production".`:                                              `unexpected "(masked)".`,
		"https://user:tok-12345-abcde/path":                                     "https://user:(masked)/path",
		"map[token:dG9rLTEyMzQ1LWFiY2Rl]":                                       "map[token:(masked)]",
		"cannot unmarshal !!str `tok-123...`":                                   "cannot unmarshal !!str `(masked)`",
	} {
		for _, scrubber := range []*Scrubber{&fromText, &fromManifest} {
			if got := scrubber.Scrub(message); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestScrubKnowsEverySpelling(t *testing.T) {
	var scrubber Scrubber
	scrubber.AddText("a.yaml", header+"data:\n  a: c3dvcmRmaXNo # remark\n  b: ${PASSWORD}\n")
	scrubber.AddValue("first \"line\"\nsecond line")
	got := scrubber.Scrub(`swordfish, remark, ${PASSWORD}, "first \"line\"\nsecond line", second line`)
	if want := `(masked), remark, ${PASSWORD}, "(masked)", (masked)`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScrubKnowsAListOfBytes(t *testing.T) {
	var scrubber Scrubber
	scrubber.AddValue("A=caf\xe9")
	if got := scrubber.Scrub("line [65 61 99 97 102 233] is invalid"); got != "line [(masked)] is invalid" {
		t.Errorf("got %q", got)
	}
}

func TestScrubberIsSharedByGoroutines(t *testing.T) {
	var scrubber Scrubber
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			value := fmt.Sprint("value-", i)
			scrubber.AddValue(value)
			if got := scrubber.Scrub(value); got != Mask {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}
