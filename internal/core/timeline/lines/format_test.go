package lines

import "testing"

func TestFormatIsToldFromMeaning(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"a.js", "import b from 'b'\nimport a from 'a'\nf(x=>x)", "import a from \"a\";\nimport b from \"b\";\n\nf((x) => x);\n", true},
		{"a.go", "import (\n\t\"os\"\n\t\"io\"\n)\nvar x = io.EOF", "import \"io\"\n\nvar x = io.EOF\n", true},
		{"a.py", "if a:\n  f(1,2)\ng()", "if a:\n    f(\n        1,\n        2,\n    )\ng()\n", true},
		{"a.md", "* a\n* *b*", "- a\n- _b_\n", true},
		{"a.py", "f()", "from os import path\nf()", true},
		{"a.rs", "f()", "use std::io;\nf()", true},
		{"A.cs", "F();", "using System;\nF();", true},
		{"a.go", "import (\n\t\"os\"\n)", "import (\n\t// Only for \"now\".\n\t\"os\"\n)", false},
		{"a.go", "import (\n\t\"os\"\n)", "import (\n\t\"os\"\n\t_ \"embed\"\n)", false},
		{"a.sql", "select 1", "select 1\nfrom users", false},
		{"a.sql", "select 1", "use production;\nselect 1", false},
		{"A.cs", "F();", "using var held = Lock();\nF();", false},
		{"a.go", "import \"os\"", "import \"io\"", false},
		{"a.py", "x = a + b * c", "x = (a + b) * c", false},
		{"a.py", "if a:\n    f()\ng()", "if a:\n    f()\n    g()", false},
		{"a.yml", "a:\nb: 1", "a:\n  b: 1", false},
		{"a.md", "Hello", "use it with care\nHello", false},
	} {
		if got := SameButForFormat(c.name, []byte(c.a), []byte(c.b)); got != c.same {
			t.Errorf("%s: %q and %q: %v", c.name, c.a, c.b, got)
		}
	}
}
