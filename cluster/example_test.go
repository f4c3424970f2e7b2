package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/joinery/joinery/cluster"
	"github.com/joinery/joinery/generator"
)

// A kubeconfig is minted offline, so it can be had before any machine has booted.
func Example() {
	spec, err := generator.ParseSpec("cluster.yaml", []byte(`
apiVersion: joinery/v1
kind: Cluster
name: demo
kubernetesVersion: 1.34.3
endpoint: api.example.com
`))
	if err != nil {
		log.Fatal(err)
	}
	// For a cluster that exists, read its file with generator.ParseSecrets.
	secrets, err := generator.NewSecrets(spec, time.Now())
	if err != nil {
		log.Fatal(err)
	}
	demo, err := cluster.Open(spec, secrets)
	if err != nil {
		log.Fatal(err)
	}
	admin, err := demo.Kubeconfig(cluster.KubeconfigOptions{Lifetime: 2 * time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("it works for", time.Until(admin.Expires).Round(time.Hour))
	// Output: it works for 2h0m0s
}

// demo stands for the result of [cluster.Open].
var demo *cluster.Cluster

func ExampleCluster_Wait() {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	report, err := demo.Wait(ctx, cluster.Options{}, func(line string) { log.Print(line) })
	if err != nil {
		for _, m := range report.Machines {
			fmt.Fprintln(os.Stderr, m.Name, m.Reason, m.Problem)
		}
		return
	}
	fmt.Println("etcd's voters:", len(report.Etcd.Voters))
}
