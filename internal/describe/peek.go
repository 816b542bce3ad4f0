package describe

import "context"

// Peek returns the file of an id, whoever sent it. It tries the name that a
// server without tokens uses first, because Find has Redis walk all its keys.
func (o *Originals) Peek(ctx context.Context, id string) ([]byte, error) {
	if data, err := o.images.Get(ctx, id+"/"); err == nil {
		return data, nil
	}
	image, err := o.Find(ctx, "", id)
	if err != nil {
		return nil, err
	}
	return image.Load()
}
