package codemap

import (
	"testing"
)

func TestWhichFileATestIsFor(t *testing.T) {
	for _, c := range []struct {
		test, file string
		want       bool
	}{
		{"db/pool_test.go", "db/pool.go", true},
		{"net/pool_test.go", "db/pool.go", false},
		{"tests/test_cart.py", "shop/cart.py", true},
		{"ui/button.spec.ts", "ui/button.tsx", true},
		{"test/CartTests.cs", "src/Cart.cs", true},
		{"tests/cart.py", "shop/cart.py", false},
		{"tests/test_item.py", "shop/cart.py", false},
	} {
		if got := isTestOf(c.test, c.file); got != c.want {
			t.Errorf("%s tests %s: %v, want %v", c.test, c.file, got, c.want)
		}
	}
}
