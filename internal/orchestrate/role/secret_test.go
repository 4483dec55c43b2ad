package role

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestACredentialIsFoundInAFileOfAnyEncoding(t *testing.T) {
	line := "token = " + "ghp_" + "k3Jd8sLq0ZxV5nB7mC2pR9tY4wE6uH1aGf0D\n"
	utf16 := []byte{0xFF, 0xFE}
	for _, c := range []byte(line) {
		utf16 = append(utf16, c, 0)
	}
	main := File{Path: SkillFile, Text: "---\nname: deploy\ndescription: Deploys.\n---\nRun it.\n"}

	for encoding, data := range map[string][]byte{"UTF-16": utf16, "Latin-1": []byte("# caf\xe9\n" + line)} {
		_, err := parseSkill([]File{main, fileOf("deploy.ps1", data, 0o644)})
		if !fault.Is(err, fault.Secret) {
			t.Errorf("in %s: %v", encoding, err)
		}
	}
	if _, err := parseSkill([]File{main, fileOf("logo.png", []byte("\x89PNG\x00\xff"), 0o644)}); err != nil {
		t.Errorf("a picture is refused: %v", err)
	}
}
