package codemap

import (
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/git"
)

func TestWhichFilesAnImportMeans(t *testing.T) {
	repo := git.Repo{Root: t.TempDir()}
	if err := os.WriteFile(repo.Path("go.mod"), []byte("module example.com/m\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	r := newResolver(repo, []string{
		"db/pool.go", "db/pool_test.go", "db/tx.go",
		"app/__init__.py", "app/util.py", "tools/util.py",
		"web/lib/index.ts", "web/react.js", "web/ui/button.tsx",
		"src/net/mod.rs", "src/net/tcp.rs",
		"java/com/acme/Cart.java", "java/com/acme/Item.java",
		"include/list.h",
	})

	for _, c := range []struct{ from, spelled, want string }{
		{"cmd/main.go", "example.com/m/db", "db/pool.go db/tx.go"},
		{"cmd/main.go", "example.com/other/db", ""},
		{"app/views/home.py", "app", "app/__init__.py"},
		{"app/views/home.py", "..util", "app/util.py"},
		{"app/views/home.py", ".util", ""},
		{"tools/run.py", "util", "tools/util.py"},
		{"run.py", "util", "app/util.py tools/util.py"},
		{"web/ui/page.ts", "./button.js", "web/ui/button.tsx"},
		{"web/ui/page.ts", "../lib", "web/lib/index.ts"},
		{"web/ui/page.ts", "@/lib", "web/lib/index.ts"},
		{"web/ui/page.ts", "react", ""},
		{"src/main.rs", "crate::net", "src/net/mod.rs"},
		{"src/main.rs", "crate::net::tcp::Stream", "src/net/tcp.rs"},
		{"java/Main.java", "com.acme.Cart", "java/com/acme/Cart.java"},
		{"java/Main.java", "com.acme", "java/com/acme/Cart.java java/com/acme/Item.java"},
		{"src/main.cpp", "list.h", "include/list.h"},
		{"src/main.cpp", "util", ""},
	} {
		if got := strings.Join(r.resolve(c.from, c.spelled), " "); got != c.want {
			t.Errorf("%s imports %s: got %q, want %q", c.from, c.spelled, got, c.want)
		}
	}
}
