package suggest

import "testing"

func TestNearest(t *testing.T) {
	tests := []struct {
		word       string
		candidates []string
		want       string
	}{
		{"exlude", []string{"rules", "exclude", "units"}, "exclude"},
		{"RULES", []string{"units", "rules"}, "rules"},
		{"ca-bundle", []string{"fight/a", "fight/ca-bundle", "bundles"}, "fight/ca-bundle"},
		{"cat", []string{"hat", "bat"}, "bat"},
		{"anything", nil, ""},
	}
	for _, test := range tests {
		if got := Nearest(test.word, test.candidates); got != test.want {
			t.Errorf("Nearest(%q, %q) = %q, want %q", test.word, test.candidates, got, test.want)
		}
	}
}
