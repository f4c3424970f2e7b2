package membership

import "github.com/joinery/joinery/internal/node/event"

var (
	// ErrForeignData is etcd data on this disk that no join of this runner's made.
	ErrForeignData = event.ForeignData.Stop("etcd's data folder holds somebody else's data",
		"nothing was touched; if it is not needed, move it out of /var/lib/etcd (or etcd.local.dataDir), then `systemctl restart joinery`")

	// ErrNoQuorum is the wait for a cluster that cannot be changed at all.
	ErrNoQuorum = event.Alert("NoQuorum", "etcd, which has lost quorum",
		"boot the control planes that are down; if they are gone for good, follow \"Lost quorum\" in Joinery's troubleshooting page")

	errUnreachable = event.Wait("EtcdUnreachable", "an etcd voter to answer", "open TCP ports 2379 and 2380 between all control planes")
	errLookAgain   = event.Wait("MembersChanging", "etcd's members to settle", "")

	errOwnUnhealthy = event.Wait("OwnEtcdUnhealthy", "this machine's etcd to become healthy", "see its log under /var/log/pods/kube-system_etcd-*")
)
