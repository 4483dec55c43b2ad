package merge

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/symbols"
)

// never is the daring of a merge that must stay a conflict.
const never = Bold + 1

// mergeCase is a file with a place, marked §, at which the versions differ.
type mergeCase struct {
	name, path, file   string
	base, ours, theirs string
	daring             Daring
	want               string
}

func (c mergeCase) with(text string) []byte { return []byte(strings.Replace(c.file, "§", text, 1)) }

func (c mergeCase) versions() Versions {
	return Versions{Path: c.path, Base: c.with(c.base), Ours: c.with(c.ours), Theirs: c.with(c.theirs)}
}

const (
	goFile    = "package p\n\nfunc old() {}\n§"
	goImports = "package p\n\nimport (\n§)\n"
	goBody    = "package p\n\nfunc f() {\n§}\n"
	goA, goB  = "\n// A is first.\nfunc A() {\n\treturn\n}\n", "\nfunc B() {\n\treturn\n}\n"
)

var mergeCases = []mergeCase{
	{
		"imports",
		"a.go",
		goImports,
		"\t\"fmt\"\n",
		"\t\"fmt\"\n\t\"os\"\n",
		"\t\"fmt\"\n\t\"io\"\n\t\"os\"\n\t\"sort\"\n",
		Certain,
		"\t\"fmt\"\n\t\"io\"\n\t\"os\"\n\t\"sort\"\n",
	},
	{"first imports", "a.go", "package p\n\n§\nvar x int\n", "import \"fmt\"\n", "import (\n\t\"fmt\"\n\t\"os\"\n)\n",
		"import (\n\t\"fmt\"\n\t\"io\"\n)\n", Certain, "import (\n\t\"fmt\"\n\t\"io\"\n\t\"os\"\n)\n"},
	{"two packages of one name", "a.go", goImports, "", "\t\"math/rand/v2\"\n", "\t\"crypto/rand\"\n", never, ""},
	{"functions", "a.go", goFile, "", goA, goB, Certain, goA + goB},
	{"a function that both add", "a.go", goFile, "", goA + goB, goB + "\nvar c int\n",
		Certain, goA + goB + "\nvar c int\n"},
	{"one name for two functions", "a.go", goFile, "", goB, "\nfunc B(x int) {}\n", never, ""},
	{"one name in two places", "a.go", "package p\n§", "\nvar a int\n\nvar b int\n", goB + "\nvar a int\n\nvar b int\n",
		"\nvar a int\n\nvar b int\n" + goB, never, ""},
	{"two init functions", "a.go", goFile, "", "\nfunc init() { a() }\n", "\nfunc init() { b() }\n",
		Bold, "\nfunc init() { a() }\n\nfunc init() { b() }\n"},
	{
		"constants that count",
		"a.go",
		"package p\n\nconst (\n\tA = iota\n§)\n",
		"",
		"\tB\n",
		"\tC\n",
		Bold,
		"\tB\n\tC\n",
	},
	{"plain constants", "a.go", "package p\n\nconst (\n\tA = 1\n§)\n", "", "\tB = 2\n", "\tC = 3\n",
		Certain, "\tB = 2\n\tC = 3\n"},
	{"constants of one number", "a.go", "package p\n\nconst (\n\tA = 1\n§)\n", "", "\tB = 2\n", "\tC = 2\n",
		Bold, "\tB = 2\n\tC = 2\n"},
	{"macros of one number", "a.h", "#define A 1\n§", "", "#define B 2\n", "#define C 2\n",
		Bold, "#define B 2\n#define C 2\n"},
	{"fields", "a.go", "package p\n\ntype T struct {\n§}\n", "", "\tA int\n", "\tLong int\n",
		Bold, "\tA    int\n\tLong int\n"},
	{
		"one name for two fields",
		"a.go",
		"package p\n\ntype T struct {\n§}\n",
		"",
		"\tid int\n",
		"\tid string\n",
		never,
		"",
	},
	{"a call of what the other renamed", "a.go", "package p\n§", "func old() {}\n", "func now() {}\n",
		"func old() {}\nfunc A()   { old() }\n", Bold, "func now() {}\nfunc A()   { old() }\n"},
	{"statements", "a.go", goBody, "", "\ta()\n", "\tb()\n", Bold, "\ta()\n\tb()\n"},
	{"one variable twice", "a.go", goBody, "", "\tx := a()\n", "\tx := b()\n", never, ""},
	{"edits that touch", "a.go", goBody, "\ta(1)\n\tb(1)\n", "\ta(2)\n\tb(1)\n", "\ta(1)\n\tb(3)\n",
		Bold, "\ta(2)\n\tb(3)\n"},
	{"tokens", "a.go", goBody, "\ta(1, 1)\n", "\ta(2, 1)\n", "\ta(1, 3)\n", Bold, "\ta(2, 3)\n"},
	{"one token", "a.go", goBody, "\ta(1)\n", "\ta(2)\n", "\ta(3)\n", never, ""},
	{"two operations", "a.go", goBody, "\ta(x)\n", "\ta(x + 1)\n", "\ta(x * 2)\n", never, ""},
	{"parameters", "a.go", "package p\n\nfunc f(§) {}\n", "a int", "a int, b int", "a int, c bool",
		Bold, "a int, b int, c bool"},
	{"first parameters", "a.go", "package p\n\nfunc f(§) {}\n", "", "b int", "c bool", Bold, "b int, c bool"},
	{"one name for two parameters", "a.go", "package p\n\nfunc f(§) {}\n", "", "b int", "b bool", never, ""},
	{"an edit in what the other deleted", "a.go", goFile, goB, "", "\nfunc B() {\n\tx()\n\treturn\n}\n", never, ""},
	{"a version", "a.go", "package p\n\nconst v = \"§\"\n", "1.2.0", "1.3.0", "1.2.1", never, ""},

	{"checksums", "go.sum", "a v1 h1:a\n§z v1 h1:z\n", "", "b v1 h1:b\nm v1 h1:m\n", "c v1 h1:c\nm v1 h1:m\n",
		Certain, "b v1 h1:b\nc v1 h1:c\nm v1 h1:m\n"},
	{"two checksums of one version", "go.sum", "§", "", "b v1 h1:x\n", "b v1 h1:y\n", never, ""},
	{"modules", "go.mod", "module m\n\nrequire (\n§)\n", "\ta v1.0.0\n", "\ta v1.1.0\n", "\ta v1.0.0\n\tb v1.0.0\n",
		Certain, "\ta v1.1.0\n\tb v1.0.0\n"},
	{"two versions of a module", "go.mod", "module m\n§", "", "require a v1.0.0\n", "require a v1.1.0\n", never, ""},
	{"requirements", "requirements.txt", "a==1\n§", "", "z==1\n", "b==1\n", Certain, "b==1\nz==1\n"},
	{"two pins", "requirements.txt", "§", "", "My_Lib==1\n", "my-lib==2\n", never, ""},
	{"ignore rules", ".gitignore", "a\n§", "", "b\n", "c\n", Certain, "b\nc\n"},
	{"ignore rules with an exception", ".gitignore", "a\n§", "", "*.b\n", "!c.b\n", Bold, "*.b\n!c.b\n"},

	{"last keys", "a.json", "{\n  \"a\": 1§\n}", "", ",\n  \"b\": 2", ",\n  \"c\": {\n    \"d\": 3\n  }",
		Certain, ",\n  \"b\": 2,\n  \"c\": {\n    \"d\": 3\n  }"},
	{"first keys", "a.json", "{\n  \"deps\": {§}\n}\n", "", "\n    \"a\": \"1\"\n  ", "\n    \"b\": \"2\"\n  ",
		Certain, "\n    \"a\": \"1\",\n    \"b\": \"2\"\n  "},
	{"keys on one line", "a.json", "{§}", `"a":1,"b":1`, `"a":2,"b":1`, `"a":1,"b":3`, Certain, `"a":2,"b":3`},
	{"one key twice", "a.json", "{\n§  \"z\": 1\n}\n", "", "  \"a\": 1,\n", "  \"a\": 2,\n", never, ""},
	{"one value", "a.json", `{"a": "§"}`, "x y", "X y", "x Y", never, ""},
	{"items", "a.json", "[§]", "1", "1, 2", "1, 3", Bold, "1, 2, 3"},
	{"YAML's keys", "a.yml", "a:\n  x: 1\n§", "", "b: 2 # why\n", "  y: 3\n", Certain, "  y: 3\nb: 2 # why\n"},
	{"one YAML key twice", "a.yml", "a: 1\n§", "", "b: 1\n", "b: 2\n", never, ""},
	{"aliases", "a.yml", "a: &x {k: 1}\n§", "", "b: *x\n", "c:\n  <<: *x\n", Certain, "b: *x\nc:\n  <<: *x\n"},
	{"a table that both add", "a.yml", "a: 1\n§", "", "b:\n  x: 1\n", "b:\n  y: 2\n", Certain, "b:\n  x: 1\n  y: 2\n"},
	{"steps", "a.yml", "steps:\n§", "- a\n", "- a\n- b\n", "- a\n- c\n", Bold, "- a\n- b\n- c\n"},
	{"TOML's keys", "a.toml", "[a]\nx = 1\n§", "", "\n[b]\nz = 1\n", "y = 2\n", Certain, "y = 2\n\n[b]\nz = 1\n"},

	{"names", "a.py", "from m import §\n", "a", "a, b", "a, c", Certain, "a, b, c"},
	{"one name from two modules", "a.py", "§", "", "from m import a\n", "from n import a\n", never, ""},
	{
		"a method and a function",
		"a.py",
		"class C:\n    def a(self): pass\n§",
		"",
		"\n\ndef f(): pass\n",
		"\n    @property\n    def b(self): pass\n",
		Certain,
		"\n    @property\n    def b(self): pass\n\n\ndef f(): pass\n",
	},
	{"fields of a class", "a.py", "class C:\n    a: int\n§", "", "    b: int\n", "    c: int\n",
		Bold, "    b: int\n    c: int\n"},
	{"exports", "a.ts", "import { a§", " } from 'm'\n", ", b } from 'm'\nexport function f() {}\n",
		", c } from 'm'\nexport const g = () => 1\n",
		Certain, ", b, c } from 'm'\nexport function f() {}\nexport const g = () => 1\n"},
	{
		"traits",
		"a.rs",
		"struct S;\n§",
		"",
		"\nimpl A for S {\n    fn f() {}\n}\n",
		"\nimpl B for S {\n    fn f() {}\n}\n",
		Certain,
		"\nimpl A for S {\n    fn f() {}\n}\n\nimpl B for S {\n    fn f() {}\n}\n",
	},
	{
		"two default exports",
		"a.js",
		"§",
		"",
		"export default function a() {}\n",
		"export default class B {}\n",
		never,
		"",
	},
	{"twins for other systems", "a.rs", "§", "", "#[cfg(unix)]\nfn f() {}\n", "#[cfg(windows)]\nfn f() {}\n",
		Certain, "#[cfg(unix)]\nfn f() {}\n#[cfg(windows)]\nfn f() {}\n"},
	{"variants", "a.rs", "enum E {\n§}\n", "", "    A,\n", "    B,\n", Bold, "    A,\n    B,\n"},
	{"overloads", "A.java", "class A {\n§}\n", "", "  void f(int a) {}\n", "  void f(long a) {}\n",
		Certain, "  void f(int a) {}\n  void f(long a) {}\n"},
	{"no overloads", "A.java", "class A {\n§}\n", "", "  void f(int a) {}\n", "  void f(int b) {}\n", never, ""},
	{"C", "a.c", "§", "", "int a(void) { return 1; }\n", "int b(void) { return 2; }\n",
		Certain, "int a(void) { return 1; }\nint b(void) { return 2; }\n"},
	{"C++", "a.cc", "namespace n {\n§}\n", "", "int a() { return 1; }\n", "int b() { return 2; }\n",
		Certain, "int a() { return 1; }\nint b() { return 2; }\n"},
	{
		"C#",
		"a.cs",
		"class A {\n§}\n",
		"",
		"  void F() {}\n",
		"  void G() {}\n",
		Certain,
		"  void F() {}\n  void G() {}\n",
	},
	{"Ruby", "a.rb", "class A\n§end\n", "", "  def a\n  end\n", "  def b\n  end\n",
		Certain, "  def a\n  end\n  def b\n  end\n"},
	{"Ruby's private", "a.rb", "class A\n§end\n", "", "  private\n  def a\n  end\n", "  def b\n  end\n",
		Bold, "  private\n  def a\n  end\n  def b\n  end\n"},
	{"PHP", "a.php", "<?php\n§", "", "use A\\B;\n", "use A\\C;\n", Certain, "use A\\B;\nuse A\\C;\n"},

	{"apart", "a.txt", "§", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", Plain, "A\nb\nC\n"},
	{"prose", "a.md", "=======\r\n§", "- a", "- a\r\n- b", "- a\r\n- c", Bold, "- a\r\n- b\r\n- c"},
	{"binary", "a.bin", "\x00§", "a", "b", "c", never, ""},
}

func TestMerges(t *testing.T) {
	for _, c := range mergeCases {
		t.Run(c.name, func(t *testing.T) {
			if language := symbols.Language(c.path); language != "" && !symbols.CanParse(language) {
				t.Skip("this build has no tree-sitter")
			}
			for _, most := range []Daring{Certain, Bold} {
				got, err := Files(t.Context(), c.versions(), most)
				if err != nil {
					t.Fatal(err)
				}
				switch {
				case c.daring > most && got.Conflict == "":
					t.Errorf("daring %d merges it:\n%s", most, got.Text)
				case c.daring <= most && (string(got.Text) != string(c.with(c.want)) || got.Daring != c.daring):
					t.Errorf("daring %d gives, with daring %d:\n%s", most, got.Daring, got.Text)
				}
			}
		})
	}
}

// Each side adds a line at its own end of a block, so git sees no conflict.
func TestWhatOnlyLooksDeclaredTwiceIsMerged(t *testing.T) {
	const (
		calls    = "package p\n\nfunc f() {\n§\tx()\n\ty()\n§}\n"
		selects  = "\tselect {\n\tcase <-done:\n\t}\n"
		switches = "package p\n\nfunc f() {\n\tswitch {\n§\tcase a:\n\t\tif a {\n\t\t}\n\tcase b:\n§\t}\n}\n"
		tries    = "    try: a()\n    except: pass\n"
	)
	for _, c := range []struct {
		name, path, file, ours, theirs string
		isFlawed                       bool
	}{
		{"cases of two statements", "a.go", calls, selects, selects, false},
		{"cases of one statement", "a.go", switches, "\tcase c:\n", "\tcase c:\n", true},
		{"products", "a.go", calls, "\tn *= 2\n", "\tn *= 3\n", false},
		{"variables", "a.go", calls, "\tn := \"`\"\n", "\tn := \"`\" // /*\n", true},
		{"fields", "a.go", "package p\n\ntype T struct {\n§\ta int\n\tb int\n§}\n", "\tc *T\n", "\tc []int\n", true},
		{"a query", "a.go", "package p\n\nconst q = `\n§\t-\n\t+\n§`\n", "\tAND a\n", "\tAND b\n", false},
		{"a comment", "a.go", "package p\n\n/*\n§\t-\n\t+\n§*/\n", "\tThe first\n", "\tThe second\n", false},
		{"items", "a.go", "package p\n\nvar l = []int{\n§\t1,\n\t2,\n§}\n", "\tMax,\n", "\tMax,\n", false},
		{"a docstring", "a.py", "def f():\n    '''\n§    -\n    +\n§    '''\n", "    Note: a\n", "    Note: b\n", false},
		{"handlers", "a.py", "def f():\n§    x()\n    y()\n§", tries, tries, false},
		{"nameless functions", "a.py", "§x()\ny()\n§", "def _(a): pass\n", "def _(b): pass\n", false},
		{"a class method", "a.rb", "class A\n§  x\n  y\n§end\n", "  def self.a\n  end\n", "  def a\n  end\n", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !symbols.CanParse(symbols.Language(c.path)) {
				t.Skip("this build has no tree-sitter")
			}
			parts := strings.Split(c.file, "§")
			with := func(first, last string) []byte { return []byte(parts[0] + first + parts[1] + last + parts[2]) }

			got, err := Files(
				t.Context(),
				Versions{c.path, with("", ""), with(c.ours, ""), with("", c.theirs)},
				Certain,
			)
			if err != nil {
				t.Fatal(err)
			}
			if got.IsFlawed != c.isFlawed || !c.isFlawed && string(got.Text) != string(with(c.ours, c.theirs)) {
				t.Errorf("it %s:\n%s", got.Conflict, got.Text)
			}
		})
	}
}

func TestAConflictHasGitsMarkers(t *testing.T) {
	c := mergeCase{path: "a.txt", file: "a\n§z", base: "b\n", ours: "same\nours\n", theirs: "same\ntheirs\n"}
	got, err := Files(t.Context(), c.versions(), Certain)
	if err != nil {
		t.Fatal(err)
	}
	if want := "a\nsame\n<<<<<<< ours\nours\n=======\ntheirs\n>>>>>>> theirs\nz\n"; string(got.Text) != want {
		t.Errorf("the file is\n%s", got.Text)
	}
}

// FuzzFiles holds that a merge keeps every word that only one side has, whatever the language.
func FuzzFiles(f *testing.F) {
	for _, c := range mergeCases {
		v := c.versions()
		f.Add(v.Path, v.Base, v.Ours, v.Theirs)
	}
	f.Fuzz(func(t *testing.T, path string, was, a, b []byte) {
		got, err := Files(t.Context(), Versions{path, was, a, b}, Bold)
		if err != nil {
			t.Fatal(err)
		}
		inBase := countTokens(was)
		for _, version := range [][]byte{a, b} {
			for word := range countTokens(version) {
				if got.Conflict == "" && isWord(word) && inBase[word] == 0 &&
					!strings.Contains(string(got.Text), word) {
					t.Errorf("%q is missing from %q", word, got.Text)
				}
			}
		}
	})
}
