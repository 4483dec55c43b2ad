package symbols_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/symbols"
)

func TestEachLanguage(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"a.go":   {"package a\nimport \"x/y\"\nconst N = 1\ntype T[K any] struct{}\nfunc (t *T[K]) Run() { var local int }", "N T T.Run < x/y"},
		"bad.go": {"package a\nfunc Good() {}\nfunc (", "Good < (partial)"},
		"a.py":   {"import os.path as p\nfrom . import b\nN = 1\nclass T:\n  @cached\n  def run(self):\n    local = 1\n", "N T T.run < os.path . .b"},
		"bad.py": {"def good(): pass\ndef (:\n", "good < (partial)"},
		"a.js":   {"import b from './b'\nconst c = require('c')\nexport const run = () => { let local }\nclass T { go() {} }", "run T T.go < ./b c"},
		"a.ts":   {"export * from './b'\ninterface I { f(): void }\ntype A = 1\nexport function run(x: number) {}", "I I.f A run < ./b"},
		"a.tsx":  {"export function App() { return <div/> }", "App <"},
		"a.rs":   {"use crate::b::{C, D};\nmod e;\nstruct T;\nimpl<K> T<K> { fn run(&self) {} }\nconst N: u8 = 1;", "T T.run N < crate::b self::e"},
		"A.java": {"import x.y.B;\nclass T { int n = 1; void run() { int local; } enum E {} }", "T T.n T.run T.E < x.y.B"},
		"a.c":    {"#include \"b.h\"\n#define N 1\nstruct t { int x; };\ntypedef int id;\nstatic char *run(struct t *p) { int local = 1; }", "N t id run < b.h"},
		"a.h":    {"namespace n { class T { public: void run(); }; }", "n n.T n.T.run <"},
		"a.cpp":  {"#include <vector>\nint &T::run() { return x; }", "T.run < vector"},
		"a.cs":   {"using X.Y;\nnamespace N { class T { public int P { get; } void Run() {} } }", "N N.T N.T.P N.T.Run < X.Y"},
		"a.rb":   {"require_relative 'b'\nmodule M\n  class T\n    N = 1\n    def self.run; local = 1; end\n  end\nend", "M M.T M.T.N M.T.run < ./b"},
		"b.go":   {"package a\ntype S interface { io.Closer; Load() error }", "S S.Load <"},
		"b.js":   {"module.exports.a = function() {}\nexports.b = async () => 2\nT.prototype.c = function() {}\nconst o = { d: () => 1, e: 2, f() {} }", "a b T.c o o.d o.f <"},
		"b.rb":   {"class T\n  private def run; end\nend", "T T.run <"},
		"b.cs":   {"namespace A.B;\nclass T {}", "A.B.T <"},
		"a.php":  {"<?php\nuse X\\B;\nrequire 'c.php';\nclass T { const N = 1; function run() {} }\nfunction go() {}", `T T.N T.run go < X\B c.php`},
	} {
		if !symbols.CanParse(symbols.Language(name)) {
			continue
		}
		f, err := symbols.Parse(name, []byte(c.source))
		var got []string
		for _, s := range f.Symbols {
			if got = append(got, s.Full()); !strings.Contains(c.source[s.From:s.To], s.Name) {
				t.Errorf("%s: %s spans %q", name, s.Name, c.source[s.From:s.To])
			}
		}
		if got = append(append(got, "<"), f.Imports...); f.Partial {
			got = append(got, "(partial)")
		}
		if strings.Join(got, " ") != c.want || err != nil {
			t.Errorf("%s: got %q, want %q: %v", name, strings.Join(got, " "), c.want, err)
		}
	}
}

func TestASymbolSpansWhatGivesItMeaning(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"a.ts": {"class A {\n  other() {}\n  @Roles('admin')\n  x() {}\n}", "@Roles('admin')\n  x() {}"},
		"a.py": {"@cached\ndef x(): pass", "@cached\ndef x(): pass"},
		"a.rs": {"struct A;\n#[derive(Clone)]\n/// Doc\nstruct x;", "#[derive(Clone)]\n/// Doc\nstruct x;"},
		"a.go": {"package a\nconst (a = iota; x; z)", "const (a = iota; x"},
	} {
		f, _ := symbols.Parse(name, []byte(c.source))
		i := slices.IndexFunc(f.Symbols, func(s symbols.Symbol) bool { return s.Is("x") })
		if symbols.CanParse(symbols.Language(name)) && (i < 0 || c.source[f.Symbols[i].From:f.Symbols[i].To] != c.want) {
			t.Errorf("%s: %v", name, f.Symbols)
		}
	}
}
