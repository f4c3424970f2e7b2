package etcd

import (
	"strconv"
	"testing"
)

// An etcd that is started with no flags has the ID 8e9e05c52164694d, as its manual shows.
func TestFounderID(t *testing.T) {
	if got := FounderID("http://localhost:2380", "etcd-cluster"); got != strconv.FormatUint(0x8e9e05c52164694d, 10) {
		t.Errorf("got %s", got)
	}
}
