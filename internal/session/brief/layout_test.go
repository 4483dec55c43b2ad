package brief

import (
	"errors"
	"slices"
	"testing"
)

func sectionOf(heading string, entries ...entry) section {
	s := section{heading: heading}
	for _, e := range entries {
		s.entries = append(s.entries, e.lazy())
	}
	return s
}

func TestABriefIsFittedIntoItsBudget(t *testing.T) {
	sections := []section{
		sectionOf("A", entry{head: "a1"}, entry{head: "a2", detail: "more"}, entry{head: "a3"}),
		sectionOf("B", entry{head: "b1"}),
	}

	tests := []struct {
		name  string
		room  int // beside the notice
		want  string
		isCut bool
	}{
		{name: "all fits", room: 42, want: "Hi\n\n## A\n- a1\n- a2 | more\n- a3\n\n## B\n- b1\n"},
		{name: "the last entry goes", room: 41, want: "Hi\n\n## A\n- a1\n- a2 | more\n\n## B\n- b1\n", isCut: true},
		{name: "a detail goes", room: 30, want: "Hi\n\n## A\n- a1\n- a2\n\n## B\n- b1\n", isCut: true},
		{name: "the sections take turns", room: 25, want: "Hi\n\n## A\n- a1\n\n## B\n- b1\n", isCut: true},
		{name: "no heading stands alone", room: 10, want: "Hi\n", isCut: true},
	}
	for _, tt := range tests {
		want := tt.want
		if tt.isCut {
			want += cutNotice
		}

		got, isCut, err := layOut("Hi\n", sections, tt.room+len(cutNotice))
		if err != nil || got != want || isCut != tt.isCut {
			t.Errorf("%s: %q, cut %t, with the error %v; want %q", tt.name, got, isCut, err, want)
		}
	}
}

func TestASectionThatWasNotFetchedWholeCutsTheBrief(t *testing.T) {
	s := sectionOf("A", entry{head: "a1"})
	s.hasMore = true

	if _, isCut, _ := layOut("", []section{s}, 1000); !isCut {
		t.Error("the brief passes for whole")
	}
}

func TestAnEntryThatCannotBeReadFailsTheBrief(t *testing.T) {
	damaged := errors.New("damaged")
	s := section{heading: "A", entries: []lazyEntry{func() (entry, error) { return entry{}, damaged }}}

	if _, _, err := layOut("", []section{s}, 1000); !errors.Is(err, damaged) {
		t.Errorf("the error is %v", err)
	}
}

func TestKindsTakeTurns(t *testing.T) {
	got := interleave([][]string{{"a1", "a2", "a3"}, nil, {"b1"}})

	if want := []string{"a1", "b1", "a2", "a3"}; !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}
