"""What each paper does with its model beyond training and scoring it. One file a paper."""
