package spec

import "github.com/joinery/joinery/internal/spec/yamldoc"

// These bound what the pools share, counted once for each: its cloud-config, hooks and so on go into every pool's userdata.
const (
	maxSharedValues = 200_000
	maxSharedText   = 32 << 20
)

// sharedFits must be asked before any check makes those copies.
func sharedFits(top yamldoc.Place) bool {
	var shared size
	for _, field := range top.Node().Fields {
		if field.Key.Text != "workers" {
			shared.add(field.Value)
		}
	}
	pools := len(top.At("workers").Items())
	fits := pools == 0 || shared.values <= maxSharedValues/pools && shared.text <= maxSharedText/pools
	if !fits {
		top.At("workers").KeyErrorf("with a copy of the rest of the spec each, these %d pools would hold more than %d values or %d MiB; "+
			"use fewer pools, or have the machines download large files", pools, maxSharedValues, maxSharedText>>20)
	}
	return fits
}

type size struct{ values, text int }

func (s *size) add(n *yamldoc.Node) {
	s.values, s.text = s.values+1, s.text+len(n.Text)
	for _, item := range n.Items {
		s.add(item)
	}
	for _, field := range n.Fields {
		s.add(field.Key)
		s.add(field.Value)
	}
}
