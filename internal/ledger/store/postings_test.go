package store

import (
	"bytes"
	"testing"
)

func listOf(all ...posting) postings {
	var list postings
	for _, p := range all {
		list = list.with(p)
	}
	return list
}

func TestAPostingIsStoredInSixBytes(t *testing.T) {
	got := listOf(posting{num: 0x01020304, weight: 5, length: packLength(67)})
	if want := []byte{1, 2, 3, 4, 5, 51}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMergingPostings(t *testing.T) {
	stored := listOf(posting{2, 1, 9}, posting{4, 1, 9})
	tests := []struct {
		name    string
		updates []posting
		want    postings
	}{
		{"none", nil, stored},
		{"between", []posting{{3, 7, 8}}, listOf(posting{2, 1, 9}, posting{3, 7, 8}, posting{4, 1, 9})},
		{"a replacement", []posting{{2, 0, 0}, {2, 7, 8}}, listOf(posting{2, 7, 8}, posting{4, 1, 9})},
		{"a removal", []posting{{4, 0, 0}}, listOf(posting{2, 1, 9})},
		{"added and then removed", []posting{{5, 7, 8}, {5, 0, 0}}, stored},
	}
	for _, test := range tests {
		if got := stored.merged(test.updates); !bytes.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
