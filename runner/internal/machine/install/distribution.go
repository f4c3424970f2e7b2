package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/system"
)

// distribution is what os-release says, as far as it decides where packages come from.
type distribution struct {
	name string
	// tool is apt-get or dnf, or empty if the runner knows no way to install here.
	tool string
	// docker and release name Docker's repository for it. docker is empty if there is none.
	docker, release string
}

func identify(osRelease string) distribution {
	value := func(name string) string { return system.Value(osRelease, name) }
	id := value("ID")
	like := func(name string) bool { return id == name || slices.Contains(strings.Fields(value("ID_LIKE")), name) }
	major, _, _ := strings.Cut(value("VERSION_ID"), ".")
	name := cmp.Or(value("PRETTY_NAME"), id, "a system without /etc/os-release")
	switch {
	case like("ubuntu"):
		return distribution{name, "apt-get", "ubuntu", cmp.Or(value("UBUNTU_CODENAME"), value("VERSION_CODENAME"))}
	case like("debian"):
		return distribution{name, "apt-get", "debian", cmp.Or(value("DEBIAN_CODENAME"), value("VERSION_CODENAME"))}
	case id == "amzn":
		return distribution{name: name, tool: "dnf"}
	case id == "rhel" || id == "fedora":
		return distribution{name, "dnf", id, major}
	case like("rhel") || like("centos") || id == "ol":
		return distribution{name, "dnf", "centos", major}
	default:
		return distribution{name: name}
	}
}

// manager returns the machine's package manager, or says why the runner cannot use one.
func (i *Installer) manager() (distribution, manager, error) {
	d := identify(cmp.Or(i.Read("/etc/os-release"), i.Read("/usr/lib/os-release")))
	switch {
	case d.tool == "":
		return d, nil, fmt.Errorf("the runner cannot install packages on %s, only on the Debian and Red Hat families", d.name)
	case i.Exists("/run/ostree-booted"):
		return d, nil, fmt.Errorf("the runner cannot install packages on %s, whose system is read-only", d.name)
	case !i.Has(d.tool):
		return d, nil, fmt.Errorf("the runner cannot install packages on %s, which has no %s", d.name, d.tool)
	case d.tool == "dnf":
		return d, dnf{i}, nil
	default:
		return d, apt{i}, nil
	}
}
