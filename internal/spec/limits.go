package spec

import "github.com/joinery/joinery/internal/yamldoc"

// maxCopies bounds the copies of the cluster's cloud-config together, in bytes. Each role that adds to it gets one.
const maxCopies = 8 << 20

func sharedFits(top yamldoc.Place, shared string) bool {
	roles, copies := append(top.At("workers").Items(), top.At("controlPlane")), 0
	for _, role := range roles {
		if role.At("cloudConfig").Exists() {
			copies++
		}
	}
	fits := copies == 0 || len(shared) <= maxCopies/copies
	if !fits {
		top.At("cloudConfig").KeyErrorf("the %d roles that add to this would hold more than %d MiB of it together; have the machines download large files", copies, maxCopies>>20)
	}
	return fits
}
