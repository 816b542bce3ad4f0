package cache

// Settle waits until memory holds what it has been given.
func (c *Cache) Settle() { c.memory.Wait() }

const MaxSightings = maxSightings
