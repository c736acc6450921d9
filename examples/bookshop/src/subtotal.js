export function subtotal(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
