// Package nodefile names the runner's files on a node. SSH provisioning reads those
// that any release has written, so none may move. The launcher's are in package plan.
package nodefile

// These outlast a reboot.
const (
	// Journal holds what the runner cannot observe.
	Journal = "/var/lib/joinery/journal.json"
	// Grant gives the authority to found after the window has closed.
	Grant = "/var/lib/joinery/may-found"
	// Leaving exists from when a machine begins to leave its cluster until it has.
	Leaving = "/var/lib/joinery/leaving"
	// Left holds the SHA-256 of the plan that is not to be run again.
	Left = "/var/lib/joinery/left"
	// Bar holds the SHA-256 of the CA of a cluster that is not to be founded here, and since when.
	Bar = "/var/lib/joinery/may-not-found"
)

// These describe this boot, and can be written when the disk is full.
const (
	// Status holds the runner's last word.
	Status = "/run/joinery/status.json"
	// Waiter shows that cloud-init has called `joinery-runner wait`.
	Waiter = "/run/joinery/waiter"
	// Mutex is locked by the one runner that is at work.
	Mutex = "/run/joinery/running"
)
