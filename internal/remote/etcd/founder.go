package etcd

import (
	"crypto/sha1"
	"encoding/binary"
	"strconv"
)

// FounderID returns the ID that etcd gives a member that starts a cluster, which
// nobody adds and so nobody is told of. It depends on these two alone.
func FounderID(peerURL, clusterToken string) string {
	sum := sha1.Sum([]byte(peerURL + clusterToken))
	return strconv.FormatUint(binary.BigEndian.Uint64(sum[:]), 10)
}
