// Package podlog finds, in a container's log or the kubelet's, the line that says why a pod does not run.
package podlog

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// tailSize leaves room for the stack traces that follow a panic.
	tailSize = 64 << 10
	maxCause = 300
	quoted   = `("(?:[^"\\]|\\.)*")`
)

var (
	// framing is what the runtime puts before each line: the time, the stream, and whether the line is whole.
	framing = regexp.MustCompile(`(?m)^\S+ std(?:out|err) [FP] `)
	// grave matches an error of klog's, cobra's or Go's, and keeps its words.
	grave   = regexp.MustCompile(`^(?:[EF]\d{4} [^\]]*\] (?:"command failed" err=)?(.*)|Error: (.*)|(panic: .*))`)
	wrapped = regexp.MustCompile(`^.*(?:Error: |rpc error: code = \w+ desc = )`)
)

// LastWords returns the last error in a container's log, or else its last line.
func LastWords(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-tailSize, io.SeekEnd) // a shorter file is read whole
	tail, _ := io.ReadAll(file)
	lines := strings.Split(strings.TrimSpace(framing.ReplaceAllString(string(tail), "")), "\n")
	for _, line := range slices.Backward(lines) {
		var entry struct{ Level, Msg, Error string }
		if json.Unmarshal([]byte(line), &entry) == nil && slices.Contains([]string{"error", "panic", "fatal"}, entry.Level) {
			return shorten(strings.TrimSuffix(entry.Msg+": "+entry.Error, ": "))
		}
		if words := grave.FindStringSubmatch(line); words != nil {
			return shorten(unquote(cmp.Or(words[1:]...)))
		}
	}
	return shorten(lines[len(lines)-1])
}

// Refusal returns the kubelet's last reason for not starting a component's static pod, which
// includes the runtime's for not making its sandbox. A back-off is no reason, since it follows from one.
func Refusal(kubeletLog, component, node string) string {
	pod := regexp.QuoteMeta(component + "-" + node)
	complaint := regexp.MustCompile(`"Error syncing pod, skipping" err=` + quoted + ` pod="kube-system/` + pod + `"` +
		`|MountVolume.SetUp failed for volume .* pod "` + pod + `" \(UID: "[^"]*"\) : (.*)` +
		`|"Could not process manifest file" err=` + quoted + ` path="[^"]*/` + regexp.QuoteMeta(component) + `\.yaml"`)
	for _, words := range slices.Backward(complaint.FindAllStringSubmatch(kubeletLog, -1)) {
		if cause := unquote(cmp.Or(words[1:]...)); !strings.Contains(cause, "BackOff: ") {
			return shorten(wrapped.ReplaceAllString(strings.NewReplacer(`\`, "", `"`, "").Replace(cause), ""))
		}
	}
	return ""
}

func unquote(text string) string {
	plain, _ := strconv.Unquote(text)
	return cmp.Or(plain, text)
}

// shorten keeps both ends, since a Go error begins with what was attempted and ends with why that failed.
func shorten(text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxCause {
		text = text[:maxCause/2] + "..." + text[len(text)-maxCause/2:]
	}
	return strings.ToValidUTF8(text, "")
}
