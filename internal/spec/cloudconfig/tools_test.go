//go:build ci

package cloudconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// sample is a cloud-config with one value at one path.
type sample struct{ path, source string }

// samples tries values of every kind at s and at every place below it.
func samples(s *shape, path string) (all []sample) {
	if s == nil {
		return nil
	}
	for _, value := range slices.Concat([]string{"1234", "no", "word", "[[[a]]]"}, s.words) {
		all = append(all, sample{path, value})
	}
	for _, inner := range samples(s.items, path+"[]") {
		all = append(all, sample{inner.path, "[" + inner.source + "]"})
	}
	names := s.names
	if s.others != nil {
		names = []string{"rsa_public"}
	}
	for _, name := range names {
		beside := ""
		for _, other := range slices.Concat(s.required, map[*shape][]string{file: {"path"}}[s]) {
			if choices := strings.Split(other, "|"); !slices.Contains(choices, name) {
				other = choices[0]
				beside += fmt.Sprintf(", %s: %s", other, s.field(other).example())
			}
		}
		for _, inner := range samples(s.field(name), path+"."+name) {
			all = append(all, sample{inner.path, fmt.Sprintf("{%s: %s%s}", name, inner.source, beside)})
		}
	}
	return all
}

func (s *shape) example() string {
	switch {
	case len(s.words) > 0:
		return s.words[0]
	case s.truth:
		return "true"
	case s.list:
		return "[" + s.items.example() + "]"
	case s.object:
		return "{}"
	}
	return "word"
}

// judge asks cloud-init's own schema about each document.
func judge(t *testing.T, documents []string) (valid []bool) {
	t.Helper()
	// All but the last word of the variable is the Python that can import cloud-init.
	python := []string{"python3"}
	if words := strings.Fields(os.Getenv("JOINERY_CLOUD_INIT")); len(words) > 1 {
		python = words[:len(words)-1]
	}
	input, err := json.Marshal(documents)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(python[0], append(python[1:], "testdata/judge.py")...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &valid)
	}
	if err != nil {
		t.Fatal(err)
	}
	return valid
}

// Where the shapes are known to differ from the schema of cloud-init 22.4.
var (
	// newer are keys and values from later releases, or ones that only its code knows.
	newer = strings.Fields(`.ansible.pull .growpart.mode .grub_dpkg.grub-efi .locale .ntp.allow .ntp.peers .packages[].
		.rsyslog.check_exe .rsyslog.install_rsyslog .rsyslog.packages .doas .ssh-authorized-keys .ssh-import-id .sudo[] .source .metalink .mirrorlist`)
	// finer are those for which it also has a pattern, a length or a list of words.
	finer = strings.Fields(`.byobu_by_default .chpasswd.list[] .chpasswd.users[]. _modules[] .layout[][] .partition .mount_default_fields[]
		.packages[][] .power_state.delay .swap.maxsize .swap.size`)
	// looser are those of which it says less.
	looser = strings.Fields(`.cloud_final_modules .create_hostname_file /install_devices_empty .output .permissions .power_state.condition
		.resolv_conf. .system_info .ubuntu_pro`)
)

func TestCloudInitAgreesWithTheShapes(t *testing.T) {
	all := samples(document, "")[4:]
	documents, quiet := make([]string, len(all)), make([]bool, len(all))
	for i, s := range all {
		doc, ok := yamldoc.Parse([]byte(s.source))
		if !ok {
			t.Fatalf("%s: %v", s.source, doc.Problems())
		}
		documents[i] = Render(doc.At())
		quiet[i] = len(doc.Problems()) == 0
	}
	for i, valid := range judge(t, documents) {
		excused := map[bool][]string{false: slices.Concat(newer, finer), true: looser}[valid]
		if valid != quiet[i] && !slices.ContainsFunc(excused, func(part string) bool { return strings.Contains(all[i].path, part) }) {
			t.Errorf("%s: %s: valid is %t for cloud-init, and %t here", all[i].path, all[i].source, valid, quiet[i])
		}
	}
	t.Logf("%d documents", len(all))
}
