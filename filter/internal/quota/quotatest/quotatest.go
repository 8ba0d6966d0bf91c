// Package quotatest checks that a reader keeps to its quota.
package quotatest

import (
	"testing"
	"time"

	"github.com/phishgate/phishgate/filter/internal/quota"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

// Plenty returns a quota that no honest test file uses up.
func Plenty() *quota.Quota { return &quota.Quota{Left: 1 << 30, Room: 1 << 30} }

// Bounded runs a reader on a small quota, and fails the test if it overdraws it, or takes memory or time out of proportion to it.
func Bounded(t *testing.T, read func(*quota.Quota)) {
	t.Helper()
	const allowance, slack = 2 << 20, 16
	q := quota.Quota{Left: allowance, Room: allowance}
	testcost.Limit{Bytes: slack * allowance, CPU: time.Second}.Check(t, func() { read(&q) })
	if q.Left < 0 || q.Room < 0 || q.Left > allowance || q.Room > allowance {
		t.Errorf("%d of work and %d of memory are left", q.Left, q.Room)
	}
}
