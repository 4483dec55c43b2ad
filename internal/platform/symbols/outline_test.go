package symbols

import (
	"fmt"
	"strings"
	"testing"
)

func outline(t *testing.T, name, source string) Outline {
	t.Helper()
	if !CanParse(Language(name)) {
		t.Skip("this build lacks cgo")
	}
	o, err := OutlineOf(name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestWhichEditsChangeADefinition(t *testing.T) {
	sources := map[string]string{
		"a.go": "package a\nconst Max = 3\ntype ID int\ntype S struct{ n int }\ntype I interface{ Do(n int) }\n" +
			"func (s *S) Get(a, b int) error { return nil }\nfunc Sum(a int) int { return a + 1 }\n",
		"a.py": "MAX = 3\nclass S(Base):\n    def get(self, a='x'):\n        return 1\n\n" +
			"def total(a):\n    return a + 1\nif main:\n    tmp = 1\n",
		"a.js": "const MAX = 3;\nexport const f = a => a + 1;\nclass S { get(a) { return 1 } }\n" +
			"exports.run = function (a) { return 2 };\n",
		"a.ts": "type ID = string;\ninterface I { go(n: number): void }\n" +
			"export function f(a: number): string { return 'x' }\n",
		"a.rs": "const MAX: u8 = 3;\nstruct S { n: u8 }\nimpl S { pub fn get(&self) -> u8 { 1 } }\n",
		"A.java": "class A { static final int MAX = 3;\n int f(int a) { return 1; }\n" +
			" int f(String s) { return 2; } }\n",
		"a.c":   "#define MAX 3\ntypedef struct { int n; } S;\nint g(int a);\nint f(int a) { return 1; }\n",
		"a.cpp": "struct S { S(int a) : n(1) {}\n int get(int a) const; };\nint S::get(int a) const { return 2; }\n",
		"a.cs":  "class A { const int Max = 3; int P { get; } = 4; int F(int a) => 1; }\n",
		"a.rb":  "MAX = 3\nclass S\n  def get(a)\n    1\n  end\n  def idle\n  end\nend\n",
		"a.php": "<?php\nclass S { const MAX = 3; public $n = 4; function get(int $a) { return 1; } }\n",
	}
	tests := []struct{ file, old, now, want string }{
		{"a.go", "a + 1", "a + 2", ""},
		{"a.go", "Max = 3", "Max = 4", ""},
		{"a.go", "{ n int }", "{ n, m int }", ""},
		{"a.go", "(s *S) Get(a, b int) error", "(x *S) Get(\na int, // first\nb int,\n) (err error)", ""},
		{"a.go", "Get(a, b int)", "Get(\na int,\n)", "func (*S) Get(a, b int) error > func (*S) Get(a int) error"},
		{"a.go", "Sum(", "Add(", "func Sum(a int) int > func Add(a int) int"},
		{"a.go", "Sum(a int)", "Add(a, b int)", "func Sum(a int) int > func Add(a, b int) int"},
		{"a.go", "ID int", "ID string", "type ID int > type ID string"},
		{"a.go", "Do(n int)", "Do()", "Do(n int) > Do()"},
		{"a.go", "const Max = 3", "const Other = 9", "const Max >"},
		{"a.go", "a + 1 }", "a +", "broken"},
		{"a.py", "return 1", "# why\n        return 2", ""},
		{"a.py", "MAX = 3", "MAX = 4", ""},
		{"a.py", "tmp", "other", ""},
		{"a.py", "(self, a='x')", "(\n        self,  # it\n        a = \"x\",\n    )", ""},
		{"a.py", "total(a)", "total(a, b)", "def total(a) > def total(a, b)"},
		{"a.py", "class S", "class T", "class S(Base) > class T(Base)"},
		{"a.py", "MAX", "MOST", "MAX > MOST"},
		{"a.py", "total(a):", "total(a", "broken"},
		{"a.js", "a => a + 1;", "(a) => { return a }", ""},
		{"a.js", "return 2", "return 3", ""},
		{"a.js", "const MAX = 3;", "var MAX = 4", ""},
		{"a.js", "a =>", "(a, b) =>", "const f = a => > const f = (a, b) =>"},
		{"a.js", "get(a)", "get()", "get(a) > get()"},
		{"a.ts", "'x'", "'y'", ""},
		{"a.ts", "= string", "= number", "type ID = string > type ID = number"},
		{"a.ts", "n: number", "", "go(n: number): void > go(): void"},
		{"a.rs", "= 3", "= 4", ""},
		{"a.rs", "n: u8", "n: u8, m: u8", ""},
		{"a.rs", "-> u8", "-> u16", "pub fn get(&self) -> u8 > pub fn get(&self) -> u16"},
		{"A.java", "= 3", "= 4", ""},
		{"A.java", " int f(int a)", " int f() { return 0; }\n @Override int f(int a)", ""},
		{"A.java", "int MAX", "long MAX", "static final int MAX > static final long MAX"},
		{"A.java", "String s", "char s", "int f(String s) > int f(char s)"},
		{"A.java", "int f(int a) { return 1; }", "", "int f(int a) >"},
		{"a.c", "MAX 3", "MAX 4", ""},
		{"a.c", "int n;", "int n, m;", ""},
		{"a.c", "int g", "long g", "int g(int a) > long g(int a)"},
		{"a.c", "return 1; }", "return 1;", "broken"},
		{"a.cpp", "n(1)", "n(2)", ""},
		{"a.cpp", "S(int a)", "S()", "S(int a) > S()"},
		{"a.cs", "3; int P { get; } = 4; int F(int a) => 1", "5; int P { get; } = 6; int F(int a) => 7", ""},
		{"a.cs", "F(int a)", "G(int a)", "int F(int a) > int G(int a)"},
		{"a.rb", "idle\n", "idle\n    # why\n    2\n", ""},
		{"a.rb", "get(a)", "get(a, b)", "def get(a) > def get(a, b)"},
		{"a.php", "3; public $n = 4", "5; public $n = 6", ""},
		{"a.php", "int $a", "", "function get(int $a) > function get()"},
	}
	for _, tt := range tests {
		t.Run(tt.file+" "+tt.now, func(t *testing.T) {
			if !strings.Contains(sources[tt.file], tt.old) {
				t.Fatalf("the source lacks %q", tt.old)
			}
			old := outline(t, tt.file, sources[tt.file])
			now := outline(t, tt.file, strings.Replace(sources[tt.file], tt.old, tt.now, 1))

			got := ""
			for _, c := range Changes(old, now) {
				if c.WentAlong {
					continue
				}
				got += c.Old.Signature + " >"
				if c.New != nil {
					got += " " + c.New.Signature
				}
			}
			if now.IsBrokenSince(old) {
				got = "broken"
			}
			if got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestWhichLinesUseAName(t *testing.T) {
	tests := []struct{ file, origin, in, source, want string }{
		{"p/b.go", "p/a.go", "", "package p\n// Split\nvar a = \"Split\"\nvar b = strings.Split\nvar c = Split()", "5"},
		{"p/b.go", "p/a.go", "", "package p\nfunc f(Split int) { g(Split, T{Split: 1}) }", ""},
		{"q/b.go", "p/a.go", "", "package q\nimport z \"m/p\"\nvar a = z.Split\nvar b = Split", "3"},
		{"p/b.go", "p/a.go", "S", "package p\nfunc f(s S) {\ns.Split()\nSplit() }", "3"},
		{"b.py", "lib.py", "", "from lib import Split\n# Split\n'Split'\nf'{Split()}'\nx.Split\nf(Split=1)", "14"},
		{"b.py", "lib.py", "", "import lib as l\nl.Split()\ndef f(Split): return Split", "2"},
		{"b.py", "lib.py", "", "from other import Split\nSplit()", ""},
		{"b.py", "lib.js", "", "from lib import Split", ""},
		{"b.ts", "lib.js", "", "import {Split} from './lib'\n/* Split */ `Split`\nSplit()", "13"},
		{"b.rs", "lib.rs", "", "// Split\nfn f() { lib::Split(); }", "2"},
		{"B.java", "A.java", "A", "class B { // Split\nint f() { return A.Split(); } }", "2"},
		{"b.c", "a.h", "", "char *s = \"Split\";\nint f() { return Split(); }", "2"},
		{"b.cs", "a.cs", "A", "class B { // Split\nint F() => a.Split(); }", "2"},
		{"b.rb", "a.rb", "", "# Split\nSplit.new", "2"},
		{"b.php", "a.php", "", "<?php $Split = 'Split';\nSplit();", "2"},
	}
	for _, tt := range tests {
		if !CanParse(Language(tt.file)) {
			continue
		}
		origin := Origin{Path: tt.origin, In: tt.in, Name: "Split"}
		uses, err := UsesOf(tt.file, []byte(tt.source), []Origin{origin})
		got := ""
		for _, use := range uses[origin] {
			got += fmt.Sprint(use.Line)
		}
		if err != nil || got != tt.want {
			t.Errorf("%s with %q: lines %q and %v, want %q", tt.file, tt.source, got, err, tt.want)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add("package a\nfunc (s *S) F(a, b int) {}\nconst (A T = iota; B)\ntype I interface{ M() }")
	f.Add("package a\ntype T struct\nvar\nfunc (")
	f.Add("")
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"a.go", "a.py", "a.ts", "a.cpp"} {
			o, _ := OutlineOf(name, []byte(source))
			if changes := Changes(o, o); len(changes) > 0 || o.IsBrokenSince(o) {
				t.Errorf("%s differs from itself: %v", name, changes)
			}
			_, _ = UsesOf(name, []byte(source), []Origin{{Path: name, Name: "a"}})
		}
	})
}
