package install

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/system/systemtest"
	"github.com/joinery/joinery/runner/plan"
)

const (
	debian = "ID=debian\nVERSION_CODENAME=bookworm\n"
	ubuntu = "ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=noble\n"
	amazon = "ID=\"amzn\"\nID_LIKE=\"fedora\"\nVERSION_ID=\"2023\"\n"
)

var all = []string{Containerd, Kubelet, Kubeadm, Kubectl}

// site is a machine whose package manager offers a package once a source that has it has been written.
type site struct {
	*systemtest.Machine
	installer *Installer
	// own is the distribution's containerd.
	own string
	// fails has the output of commands that fail, by a part of their line.
	fails  map[string]string
	states string
}

func newSite(t *testing.T, osRelease, own string) *site {
	s := &site{own: own, fails: map[string]string{}, Machine: systemtest.New(t, map[string]string{
		"/etc/os-release": osRelease, "/usr/bin/apt-get": "", "/usr/bin/dnf": "",
	})}
	s.Programs = s.answer
	// With keys in the plan nothing is downloaded.
	key := plan.Repository{Key: testKey(t, "rsa")}
	s.installer = &Installer{System: s.System, Kubernetes: "1.34.3", Host: plan.Host{Packages: plan.Packages{Kubernetes: key, Containerd: key}}}
	return s
}

func (s *site) answer(line string) (output string, err error) {
	for part, output := range s.fails {
		if strings.Contains(line, part) {
			return output, errors.New("exit status 100")
		}
	}
	offers := []pkg{{Containerd, s.own}}
	if len(s.Glob("/etc/*/joinery-kubernetes.*"))+len(s.Glob("/etc/apt/sources.list.d/*kubernetes*")) > 0 {
		for _, name := range all[1:] {
			offers = append(offers, pkg{name, "1.34.30-1.1"}, pkg{name, "1.34.3-1.1"})
		}
	}
	if s.Exists("/etc/apt/sources.list.d/joinery-containerd.list") {
		offers = append(offers, pkg{dockersContainerd, "2.3.0~rc.1-1"}, pkg{dockersContainerd, "2.2.10-1"}, pkg{dockersContainerd, "2.2.9-1"}, pkg{dockersContainerd, "1.7.28-1"})
	}
	for _, p := range offers {
		switch {
		case strings.Contains(line, "madison"):
			output += fmt.Sprintf("  %s | %s | https://example.com Packages\n", p.name, p.version)
		case strings.Contains(line, "repoquery"):
			output += fmt.Sprintf("offer %s %s\n\n", p.name, p.version)
		case strings.HasPrefix(line, "dpkg-query"):
			return s.states, nil
		}
	}
	return output, nil
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || event.IsStop(err) {
		t.Fatalf("got %v, want a retry for %q", err, want)
	}
}

func TestChoosesContainerd(t *testing.T) {
	for name, c := range map[string]struct{ osRelease, own, mirror, pin, want string }{
		"too old":          {debian, "1.6.20~ds1-1+deb12u3", "", "", " containerd.io=2.2.10-1 "},
		"its own suits":    {ubuntu, "1.7.28-0ubuntu1~24.04.1", "", "", " containerd=1.7.28-0ubuntu1~24.04.1 "},
		"a mirror":         {ubuntu, "1.7.28-0ubuntu1", "https://example.com", "", " containerd.io=2.2.10-1 "},
		"a series":         {debian, "1.6.20-1", "", "1.7", " containerd.io=1.7.28-1 "},
		"no such release":  {debian, "1.6.20-1", "", "2.2.1", "a repository to offer containerd.io 2.2.1 (they have nothing later than 2.2.10)"},
		"Amazon's":         {amazon, "2.1.5-1.amzn2023.0.1", "", "", " containerd-2.1.5-1.amzn2023.0.1 kubeadm-1.34.3-1.1 "},
		"Amazon's too old": {amazon, "1.7.11-1.amzn2023", "", "", "containerd 1.6.39+ or 1.7.28+ or 2.0.6+ or 2.1.3+ (they have nothing later than 1.7.11)"},
		"unknown":          {"ID=alpine\nPRETTY_NAME=\"Alpine Linux\"", "", "", "", "cannot install packages on Alpine Linux, only on"},
	} {
		s := newSite(t, c.osRelease, c.own)
		s.installer.Host.Packages.Containerd.URL, s.installer.Host.Packages.ContainerdVersion = c.mirror, c.pin
		if err := s.installer.Install(t.Context(), all); !s.Did(" install ", c.want) && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v after %q, want %q", name, err, s.Ran, c.want)
		}
	}
}

func TestIdentify(t *testing.T) {
	for osRelease, want := range map[string]string{
		ubuntu: "https://download.docker.com/linux/ubuntu noble stable",
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_CODENAME=wilma\nUBUNTU_CODENAME=noble": "https://download.docker.com/linux/ubuntu noble stable",
		"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\nVERSION_ID=\"9.4\"":                       "https://download.docker.com/linux/centos/9/ARCH/stable ",
		"ID=rhel\nID_LIKE=fedora\nVERSION_ID=10.0":                                               "https://download.docker.com/linux/rhel/10/ARCH/stable ",
		"ID=fedora\nVERSION_ID=42":                                                               "https://download.docker.com/linux/fedora/42/ARCH/stable ",
	} {
		r := identify(osRelease).dockerRepository(plan.Repository{})
		if got := strings.Replace(r.url, rpmArchitecture, "ARCH", 1) + " " + r.suite; got != want || (r.fingerprint == dockerDebKey) != (r.suite != "") {
			t.Errorf("%q: got %s with the key %s, want %s", osRelease, got, r.fingerprint, want)
		}
	}
}

func TestAnInterruptedInstallationIsFinished(t *testing.T) {
	s := newSite(t, ubuntu, "2.1.5-1")
	s.fails[" install "] = "E: Sub-process /usr/bin/dpkg returned an error code (1)"
	expectError(t, s.installer.Install(t.Context(), all), "a package failed to install")

	// Every program is there by now, so the next run finds nothing missing.
	s.Ran, s.fails, s.states = nil, nil, "ii |mount\niHR|kubernetes-cni\niU |kubelet\n"
	if err := s.installer.Install(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if !s.Did("dpkg", "--configure") || !s.Did(" kubelet=1.34.3-1.1 kubernetes-cni --reinstall") || !s.Did("apt-mark hold kubeadm kubectl kubelet") {
		t.Errorf("ran %q", s.Ran)
	}
	if left := s.installer.Unfinished(); len(left) > 0 || !s.installer.Fresh() {
		t.Errorf("unfinished: %q, fresh: %t", left, s.installer.Fresh())
	}
}

func TestOnlyARepositoryThatIsNeededHasToWork(t *testing.T) {
	s := newSite(t, ubuntu, "2.1.5-1")
	s.fails[" update"] = "E: Failed to fetch http://example.com/InRelease  503  Service Unavailable"
	if err := s.installer.Install(t.Context(), all); err != nil {
		t.Fatal(err)
	}
	s.fails["madison"] = ""
	expectError(t, s.installer.Install(t.Context(), all), "the package repository at example.com cannot be reached")
}

func TestAMissingVersionIsNotAskedForAtEveryLook(t *testing.T) {
	s := newSite(t, ubuntu, "2.1.5-1")
	s.installer.Kubernetes = "1.34.31"
	expectError(t, s.installer.Install(t.Context(), all), "kubeadm 1.34.31 (they have nothing later than 1.34.30)")
	s.Ran = nil
	expectError(t, s.installer.Install(t.Context(), all), "kubeadm 1.34.31")
	if len(s.Ran) > 0 || len(s.installer.Unfinished()) > 0 {
		t.Errorf("ran %q", s.Ran)
	}
}

func TestASourceThatIsListedIsNotAddedAgain(t *testing.T) {
	s := newSite(t, ubuntu, "2.1.5-1")
	s.Put("/etc/apt/sources.list.d/kubernetes.sources", "Types: deb\nURIs: https://pkgs.k8s.io/core:/stable:/v1.34/deb\n")
	if err := s.installer.Install(t.Context(), all); err != nil || len(s.Glob("/etc/apt/*/joinery-*")) > 0 {
		t.Errorf("got %v and %q", err, s.Glob("/etc/apt/*/*"))
	}
}

func TestTheProxysPasswordIsOnlyInTheEnvironment(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, testKey(t, "rsa")) }))
	defer mirror.Close()
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	s := newSite(t, ubuntu, "2.1.5-1")
	s.installer.Host.Proxy = plan.Proxy{URL: strings.Replace(proxy.URL, "//", "//me:hunter2@", 1), NoProxy: []string{"127.0.0.0/8"}}
	s.installer.Host.Packages.Kubernetes = plan.Repository{URL: mirror.URL, Fingerprint: rsaFingerprint}
	s.fails[" install "] = "E: Something is odd about " + s.installer.Host.Proxy.URL
	err := s.installer.Install(t.Context(), all)
	expectError(t, err, "Something is odd")
	if !slices.Contains(s.Env, "https_proxy="+s.installer.Host.Proxy.URL) || !slices.Contains(s.Env, "no_proxy=127.0.0.1,127.0.0.0/8") {
		t.Error("apt did not get the proxy, with the mirror's own address excluded")
	}
	if shown := fmt.Sprint(err, s.Ran, s.Said.String(), s.Read(logFile)); strings.Contains(shown, "hunter2") || !strings.Contains(s.Read(logFile), "is odd") {
		t.Errorf("shown: %s", shown)
	}
}

// A process does not see its own fcntl locks, so the test runs itself as the holder.
func TestWaitsForTheLock(t *testing.T) {
	if path := os.Getenv("HOLD"); path != "" {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		fmt.Println(syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}))
		time.Sleep(time.Minute)
		return
	}
	s := newSite(t, ubuntu, "2.1.5-1")
	s.Put(lockFiles[0], "")
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWaitsForTheLock$")
	holder.Env = []string{"HOLD=" + s.Root + lockFiles[0]}
	said, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(said).ReadString('\n')
	s.Put(fmt.Sprintf("/proc/%d/comm", holder.Process.Pid), "unattended-upgr\n")
	expectError(t, s.installer.Install(t.Context(), all), fmt.Sprintf("lock, held by unattended-upgr (process %d)", holder.Process.Pid))
	if len(s.Ran) > 0 {
		t.Errorf("ran %q", s.Ran)
	}
	_ = holder.Process.Kill()
	_ = holder.Wait()
	if err := s.installer.Install(t.Context(), all); err != nil {
		t.Error(err)
	}
}

func TestAPIDFromAnEarlierBootHoldsNothing(t *testing.T) {
	s := newSite(t, amazon, "2.1.5-1")
	s.Put("/run/systemd/inaccessible/reg", "")
	s.Put(pidFiles[0], "412")
	s.Put("/proc/412/comm", "sshd\n")
	expectError(t, s.installer.Install(t.Context(), all), "held by sshd (process 412)")
	if err := os.Chtimes(s.Root+pidFiles[0], time.Time{}, time.Now().Add(-time.Minute)); err != nil {
		t.Fatal(err)
	}
	if err := s.installer.Install(t.Context(), all); err != nil || s.Exists(pidFiles[0]) {
		t.Errorf("got %v, and the file is there: %t", err, s.Exists(pidFiles[0]))
	}
}
