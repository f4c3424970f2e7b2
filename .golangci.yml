version: "2"

run:
  build-tags: [ci, e2e]
  timeout: 15m
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # Imports run down these layers. A package that is in none is a leaf, and imports nothing
        # of this module. To give it a layer, add it here and to that layer's rule below.
        leaves:
          files:
            - &tests "!$test"
            # The laptop
            - &joinery "!${base-path}/cmd/joinery/*.go"
            - &cli "!${base-path}/internal/cli/*.go"
            - &outdir "!${base-path}/internal/render/outdir/*.go"
            - &seed "!${base-path}/internal/render/seed/*.go"
            - &deliveries "!${base-path}/{generator,internal/ssh/provision}/*.go"
            - &roles "!${base-path}/internal/{roles,status,token}/*.go"
            - &spec-readers "!${base-path}/internal/{kubeadmconfig,kubeapi,specschema}/*.go"
            - &spec "!${base-path}/internal/{spec,kubeconfig}/*.go"
            - &formats "!${base-path}/internal/{cloudconfig,runnerbin,secrets,userdata}/*.go"
            # The node
            - &joinery-runner "!${base-path}/cmd/joinery-runner/*.go"
            - &runner "!${base-path}/runner/*.go"
            - &steps "!${base-path}/runner/internal/steps/*.go"
            - &procedures "!${base-path}/runner/internal/{install,leave}/*.go"
            - &components "!${base-path}/runner/internal/{containerd,kubeadm,membership,system/systemtest}/*.go"
            - &protocols "!${base-path}/runner/internal/{addon,beacon,claim,etcd,founding,lock,system}/*.go"
            - &basics "!${base-path}/runner/internal/{download,engine,hook,host,instance,journal,kube,pki}/*.go"
            # The lab
            - &scenarios "!${base-path}/test/{cmd/lab,e2e}/*.go"
            - &lab-userdata "!${base-path}/test/internal/userdata/*.go"
            - &lab "!${base-path}/test/internal/lab/*.go"
            - &lab-parts "!${base-path}/test/internal/{cache,sandbox}/*.go"
          deny:
            - {pkg: github.com/joinery/joinery, desc: a leaf imports nothing of this module; give this package a layer in .golangci.yml}

        # Each rule closes one layer to all but those above it.
        cli:
          files: [*tests, *joinery]
          deny:
            - {pkg: github.com/joinery/joinery/internal/cli$, desc: &down only a higher layer may import it}
        outdir:
          files: [*tests, *joinery, *cli]
          deny:
            - {pkg: github.com/joinery/joinery/internal/render/outdir$, desc: *down}
        seed:
          files: [*tests, *joinery, *cli, *outdir]
          deny:
            - {pkg: github.com/joinery/joinery/internal/render/seed$, desc: *down}
        deliveries:
          files: [*tests, *joinery, *cli, *outdir, *seed]
          deny:
            - {pkg: github.com/joinery/joinery/generator$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/ssh/provision$, desc: *down}
        roles:
          files: [*tests, *joinery, *cli, *outdir, *seed, *deliveries]
          deny:
            - {pkg: github.com/joinery/joinery/internal/render/roles$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/status$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/token$, desc: *down}
        spec-readers:
          files: [*tests, *joinery, *cli, *outdir, *seed, *deliveries, *roles]
          deny:
            - {pkg: github.com/joinery/joinery/internal/render/kubeadmconfig$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/remote/kubeapi$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/spec/specschema$, desc: *down}
        spec:
          files: [*tests, *joinery, *cli, *outdir, *seed, *deliveries, *roles, *spec-readers]
          deny:
            - {pkg: github.com/joinery/joinery/internal/spec$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/secrets/kubeconfig$, desc: *down}
        formats:
          files: [*tests, *joinery, *cli, *outdir, *seed, *deliveries, *roles, *spec-readers, *spec]
          deny:
            - {pkg: github.com/joinery/joinery/internal/spec/cloudconfig$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/render/runnerbin$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/secrets$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/render/userdata$, desc: *down}
        runner:
          files: [*tests, *joinery-runner]
          deny:
            - {pkg: github.com/joinery/joinery/runner$, desc: *down}
        steps:
          files: [*tests, *joinery-runner, *runner]
          deny:
            - {pkg: github.com/joinery/joinery/runner/internal/steps$, desc: *down}
        procedures:
          files: [*tests, *joinery-runner, *runner, *steps]
          deny:
            - {pkg: github.com/joinery/joinery/runner/internal/machine/install$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/leave$, desc: *down}
        components:
          files: [*tests, *joinery-runner, *runner, *steps, *procedures]
          deny:
            - {pkg: github.com/joinery/joinery/runner/internal/machine/containerd$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/machine/kubeadm$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/protocol/membership$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/machine/system/systemtest$, desc: *down}
        protocols:
          files: [*tests, *joinery-runner, *runner, *steps, *procedures, *components]
          deny:
            - {pkg: github.com/joinery/joinery/runner/internal/addon$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/engine/report$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/protocol/claim$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/remote/etcd$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/protocol/founding$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/protocol/lock$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/machine/system$, desc: *down}
        basics:
          files: [*tests, *joinery-runner, *runner, *steps, *procedures, *components, *protocols]
          deny:
            - {pkg: github.com/joinery/joinery/runner/internal/machine/download$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/engine$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/hook$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/machine/host$, desc: *down}
            - {pkg: github.com/joinery/joinery/runner/internal/machine/instance$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/node/journal$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/remote/kube$, desc: *down}
            - {pkg: github.com/joinery/joinery/internal/secrets/pki$, desc: *down}
        lab-userdata:
          files: [*tests, *scenarios]
          deny:
            - {pkg: github.com/joinery/joinery/test/internal/userdata$, desc: *down}
        lab:
          files: [*tests, *scenarios, *lab-userdata]
          deny:
            - {pkg: github.com/joinery/joinery/test/internal/lab$, desc: *down}
        lab-parts:
          files: [*tests, *scenarios, *lab-userdata, *lab]
          deny:
            - {pkg: github.com/joinery/joinery/test/internal/cache$, desc: *down}
            - {pkg: github.com/joinery/joinery/test/internal/sandbox$, desc: *down}

        runner-stays-small:
          list-mode: strict
          files: ["${base-path}/runner/**", "${base-path}/cmd/joinery-runner/**", *tests]
          allow:
            - $gostd
            - github.com/avast/retry-go/v4
            - github.com/joinery/joinery/runner
            - github.com/joinery/joinery/internal/node/hostport
            - github.com/joinery/joinery/internal/node/nodefile
            - github.com/joinery/joinery/internal/node/pattern
            - github.com/joinery/joinery/internal/node/progress
            - github.com/joinery/joinery/internal/version
        shared-with-the-runner:
          list-mode: strict
          files: ["${base-path}/{runner/plan,runner/failure}/*.go", "${base-path}/internal/{hostport,nodefile,pattern,progress,version}/*.go", *tests]
          allow: [$gostd]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
