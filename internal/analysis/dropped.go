package analysis

// recordedDrops gives for each arm the blocks after which the ledger says that it was dropped, or 0.
func (r *Run) recordedDrops() []int {
	blocks := make([]int, len(r.Settings().Arms))
	if stop := r.Parts[0].Stop; stop != nil {
		for _, drop := range stop.Dropped {
			if arm := r.Settings().ArmIndex(drop.Arm); arm >= 0 {
				blocks[arm] = max(0, drop.Blocks)
			}
		}
	}
	return blocks
}
