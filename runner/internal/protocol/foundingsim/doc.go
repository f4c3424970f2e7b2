// Package foundingsim tests founding in simulated time, under crashes, pauses,
// lost and late messages, partitions, wiped disks and outages of the balancer.
//
// The search, the agreement and the judgment are the real code. The order of the
// steps, the network, the balancer, etcd and joining are models.
package foundingsim
