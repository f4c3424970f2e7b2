package spec

import (
	"net"
	"slices"
	"time"

	"github.com/joinery/joinery/internal/node/hostport"
	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// maxCount is far above any real cluster, and keeps sums of counts from overflowing.
const maxCount = 100_000

func checkControlPlane(s *Spec, top yamldoc.Place) {
	at, cp := top.At("controlPlane"), &s.ControlPlane
	if cp.Count < 1 || cp.Count > maxCount {
		at.At("count").Errorf("a cluster cannot have %d control planes; use 1, or 3 or 5 to survive failures", cp.Count)
	}
	s.checkOdd(at.At("count"))
	for i, text := range cp.Addresses {
		item := at.At("addresses").Index(i)
		if host, _, err := net.SplitHostPort(text); err == nil {
			item.Errorf("expected a host alone, such as %q; the port is the API servers' bindPort", host)
		}
		host, err := hostport.ParseHost(text)
		switch {
		case err != nil:
			item.Errorf("%v", err)
		case net.ParseIP(host) == nil:
			item.Errorf("expected an IP address: a control plane's certificates name its address, not %q", host)
		case slices.Contains(cp.Addresses[:i], host):
			item.Errorf("%s is listed twice; remove one", host)
		}
		cp.Addresses[i] = host
	}
	if at.At("removeDeadAfter").Exists() && time.Duration(cp.RemoveDeadAfter) < time.Minute {
		at.At("removeDeadAfter").Errorf("must be at least 1m, or a reboot would count as a death; leave it out to turn removal off")
	}
}

// checkOdd warns at the place that the number of control planes comes from.
func (s *Spec) checkOdd(at yamldoc.Place) {
	if count := s.ControlPlane.Count; count%2 == 0 && !s.ExternalEtcd() {
		at.Warnf("%d control planes survive no more failures than %d; use an odd number", count, count-1)
	}
}
