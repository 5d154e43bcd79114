---
rackwise_expect:
  gpu: {count: 4}
  rdma: {ports: 4, rate_gbps: 400}
