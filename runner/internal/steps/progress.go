package steps

// progressState is what it takes to publish progress.
type progressState struct{}
