package hookrule

import "testing"

func TestWhichWorktreesAProgramMayReach(t *testing.T) {
	tests := map[string]struct {
		own, other string
		mentions   []string
		source     string
		want       bool
	}{
		"one that it does not name":  {"/p/a", "/p/b", nil, "make", false},
		"one inside its own":         {"/p/a", "/p/a/trees/b", nil, "make", true},
		"a file of it":               {"/p/a", "/p/b", []string{"/p/b/x"}, "", true},
		"the folder that holds it":   {"/p/a", "/p/b", []string{"/p"}, "", true},
		"a relative path in scripts": {"/p/a", "/p/b", nil, "cd ../b && make", true},
		"its root at the end":        {"/p/a", "/p/b", nil, "tidy /p/b", true},
		"a longer name":              {"/p/a", "/p/b", nil, "tidy /p/bb", false},
		"a loop over all":            {"/p/a", "/p/b", nil, "git worktree list | xargs tidy", true},
		"the one around its own":     {"/p/b/a", "/p/b", []string{"/p/b/a/x"}, "tidy /p/b/a/x", false},
	}
	for name, test := range tests {
		if got := mayReach(test.own, test.other, test.mentions, test.source); got != test.want {
			t.Errorf("%s: mayReach is %v", name, got)
		}
	}
}
