package symbols_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/symbols"
)

type sample struct{ file, source, want string }

// parse skips the test in a build that cannot read the sample's language.
func (s sample) parse(t *testing.T) symbols.File {
	t.Helper()
	if !symbols.CanParse(symbols.Language(s.file)) {
		t.Skip("this build has no tree-sitter")
	}

	f, err := symbols.Parse(s.file, []byte(s.source))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// samples want a file's symbols, then a "<", then its imports.
var samples = []sample{
	{
		file: "a.go",
		source: "package a\nimport \"x/y\"\nconst N = 1\ntype T[K any] struct{}\n" +
			"func (t *T[K]) Run() { var local int }",
		want: "N T T.Run < x/y",
	},
	{
		file:   "bad.go",
		source: "package a\nfunc Good() {}\nfunc (",
		want:   "Good < (partial)",
	},
	{
		file: "a.py",
		source: "import os.path as p\nfrom . import b\nN = 1\nclass T:\n  @cached\n  def run(self):\n" +
			"    local = 1\n",
		want: "N T T.run < os.path . .b",
	},
	{
		file:   "bad.py",
		source: "def good(): pass\ndef (:\n",
		want:   "good < (partial)",
	},
	{
		file: "a.js",
		source: "import b from './b'\nconst c = require('c')\nexport const run = () => { let local }\n" +
			"class T { go() {} }",
		want: "run T T.go < ./b c",
	},
	{
		file:   "a.ts",
		source: "export * from './b'\ninterface I { f(): void }\ntype A = 1\nexport function run(x: number) {}",
		want:   "I I.f A run < ./b",
	},
	{
		file:   "a.tsx",
		source: "export function App() { return <div/> }",
		want:   "App <",
	},
	{
		file:   "a.rs",
		source: "use crate::b::{C, D};\nmod e;\nstruct T;\nimpl<K> T<K> { fn run(&self) {} }\nconst N: u8 = 1;",
		want:   "T T.run N < crate::b self::e",
	},
	{
		file:   "A.java",
		source: "import x.y.B;\nclass T { int n = 1; void run() { int local; } enum E {} }",
		want:   "T T.n T.run T.E < x.y.B",
	},
	{
		file: "a.c",
		source: "#include \"b.h\"\n#define N 1\nstruct t { int x; };\ntypedef int id;\n" +
			"static char *run(struct t *p) { int local = 1; }",
		want: "N t id run < b.h",
	},
	{
		file:   "a.h",
		source: "namespace n { class T { public: void run(); }; }",
		want:   "n n.T n.T.run <",
	},
	{
		file:   "a.cpp",
		source: "#include <vector>\nint &T::run() { return x; }",
		want:   "T.run < vector",
	},
	{
		file:   "a.cs",
		source: "using X.Y;\nnamespace N { class T { public int P { get; } void Run() {} } }",
		want:   "N N.T N.T.P N.T.Run < X.Y",
	},
	{
		file: "a.rb",
		source: "require_relative 'b'\nmodule M\n  class T\n    N = 1\n    def self.run; local = 1; end\n" +
			"  end\nend",
		want: "M M.T M.T.N M.T.run < ./b",
	},
	{
		file:   "b.go",
		source: "package a\ntype S interface { io.Closer; Load() error }",
		want:   "S S.Load <",
	},
	{
		file: "b.js",
		source: "module.exports.a = function() {}\nexports.b = async () => 2\n" +
			"T.prototype.c = function() {}\nconst o = { d: () => 1, e: 2, f() {} }",
		want: "a b T.c o o.d o.f <",
	},
	{
		file:   "b.rb",
		source: "class T\n  private def run; end\nend",
		want:   "T T.run <",
	},
	{
		file:   "b.cs",
		source: "namespace A.B;\nclass T {}",
		want:   "A.B.T <",
	},
	{
		file:   "a.php",
		source: "<?php\nuse X\\B;\nrequire 'c.php';\nclass T { const N = 1; function run() {} }\nfunction go() {}",
		want:   `T T.N T.run go < X\B c.php`,
	},
}

func TestEachLanguage(t *testing.T) {
	for _, tt := range samples {
		t.Run(tt.file, func(t *testing.T) {
			f := tt.parse(t)

			var words []string
			for _, s := range f.Symbols {
				words = append(words, s.Full())
				if span := tt.source[s.From:s.To]; !strings.Contains(span, s.Name) {
					t.Errorf("%s spans %q", s.Name, span)
				}
			}
			words = append(words, "<")
			words = append(words, f.Imports...)
			if f.Partial {
				words = append(words, "(partial)")
			}

			if got := strings.Join(words, " "); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestASymbolSpansWhatGivesItMeaning(t *testing.T) {
	tests := []sample{
		{
			file:   "a.ts",
			source: "class A {\n  other() {}\n  @Roles('admin')\n  x() {}\n}",
			want:   "@Roles('admin')\n  x() {}",
		},
		{
			file:   "a.py",
			source: "@cached\ndef x(): pass",
			want:   "@cached\ndef x(): pass",
		},
		{
			file:   "a.rs",
			source: "struct A;\n#[derive(Clone)]\n/// Doc\nstruct x;",
			want:   "#[derive(Clone)]\n/// Doc\nstruct x;",
		},
		{
			file:   "a.go",
			source: "package a\nconst (a = iota; x; z)",
			want:   "const (a = iota; x",
		},
	}
	for _, tt := range tests {
		t.Run(tt.file, func(t *testing.T) {
			found := tt.parse(t).Symbols
			i := slices.IndexFunc(found, func(s symbols.Symbol) bool { return s.Is("x") })
			if i < 0 {
				t.Fatalf("there is no x in %v", found)
			}

			if got := tt.source[found[i].From:found[i].To]; got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestANameMeansASymbolByWholeParts(t *testing.T) {
	s := symbols.Symbol{Name: "run", In: "app.Server"}
	for name, want := range map[string]bool{
		"run":              true,
		"Server.run":       true,
		"app::Server::run": true,
		"ver.run":          false,
		"app.run":          false,
		"Server":           false,
	} {
		if got := s.Is(name); got != want {
			t.Errorf("%s means it: %t", name, got)
		}
	}
}

func TestWhatIsNoSourceIsRefused(t *testing.T) {
	for file, source := range map[string]string{
		"notes.txt": "package a",
		"large.go":  strings.Repeat(" ", symbols.MaxFile+1),
		"binary.go": "package a\x00",
	} {
		if _, err := symbols.Parse(file, []byte(source)); err == nil {
			t.Errorf("%s was read", file)
		}
	}
}

func FuzzSymbolsLieInsideTheirSource(f *testing.F) {
	for _, s := range samples {
		f.Add(s.file, s.source)
	}
	f.Fuzz(func(t *testing.T, file, source string) {
		found, _ := symbols.Parse(file, []byte(source)) // one that is refused has no symbols
		for _, s := range found.Symbols {
			if s.From < 0 || s.From > s.To || s.To > len(source) {
				t.Errorf("%+v is outside the %d bytes", s, len(source))
			}
		}
	})
}
