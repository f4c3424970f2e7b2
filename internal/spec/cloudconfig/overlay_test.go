package cloudconfig

import (
	"testing"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

func TestRenderOver(t *testing.T) {
	for _, test := range []struct{ below, above, want string }{
		{"{runcmd: [a], timezone: UTC}", "{runcmd: [[b, no]]}", "{runcmd: [a, [b, no]], timezone: UTC}"},
		{"{ntp: {enabled: true, servers: [a]}}", "{ntp: {enabled: no, servers: [b], pools: [c]}}", "{ntp: {enabled: false, servers: [a, b], pools: [c]}}"},
		{"{timezone: UTC, ntp: {enabled: true}}", "{timezone: CET, ntp: null}", "{timezone: CET, ntp: null}"},
		{"{runcmd: [a], ntp: {enabled: true}}", "{runcmd: [], ntp: {}}", "{runcmd: [a], ntp: {enabled: true}}"},
		{"{runcmd: []}", "{runcmd: []}", "{runcmd: []}"},
		{"{write_files: [{path: /a}]}", "{write_files: [{path: /b, permissions: 0644}]}", "{write_files: [{path: /a}, {path: /b, permissions: '0644'}]}"},
		{"null", "{timezone: UTC}", "{timezone: UTC}"},
		{"{timezone: UTC}", "{}", "{timezone: UTC}"},
	} {
		doc, _ := yamldoc.Parse([]byte("below: " + test.below + "\nabove: " + test.above + "\nwant: " + test.want))
		got, want := RenderOver(doc.At("below"), doc.At("above")), Render(doc.At("want"))
		if got != want || want == "" || doc.Failed() {
			t.Errorf("%+v: got\n%s\nwant\n%s\nproblems %v", test, got, want, doc.Problems())
		}
	}
}
