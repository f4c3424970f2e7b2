package userdata

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

const (
	outscaleBegin = "-----BEGIN OUTSCALE SECTION-----"
	outscaleEnd   = "-----END OUTSCALE SECTION-----"
)

// outscaleSection returns the header from which Outscale tags and places a VM.
func outscaleSection(tags map[string]string) string {
	if len(tags) == 0 {
		return ""
	}
	// Unfiltered, the section would reach cloud-init, which would then ignore all that follows.
	lines := []string{outscaleBegin, "filter_private_section=true"}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		lines = append(lines, "tags."+key+"="+tags[key])
	}
	return strings.Join(append(lines, outscaleEnd, ""), "\n")
}

func withoutOutscaleSection(message []byte) []byte {
	if !bytes.HasPrefix(message, []byte(outscaleBegin)) {
		return message
	}
	_, rest, _ := bytes.Cut(message, []byte("\n"+outscaleEnd))
	return bytes.TrimLeft(rest, "\r\n")
}
