package etcd

import (
	"context"
	"net/http"
	"strconv"

	"github.com/joinery/joinery/internal/remote/rest"
)

// MemberIDs asks the member at host, on its peer port, which members it knows of.
// Unlike the client port, that one answers before there has ever been a quorum.
func MemberIDs(ctx context.Context, client *rest.Client, host string) (ids []string, err error) {
	var members []struct{ ID uint64 }
	err = client.Do(ctx, http.MethodGet, PeerURL(host)+"/members", nil, &members)
	for _, m := range members {
		ids = append(ids, strconv.FormatUint(m.ID, 10))
	}
	return ids, err
}
