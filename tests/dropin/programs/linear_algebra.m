% Checks Octave's linear algebra with products that call no BLAS.
randn("state", 1);
n = 70;
a = randn(n);
b = randn(n, 9);
by_hand = @(x, y) squeeze(sum(x .* permute(y, [3 1 2]), 2));
check = @(x, y) assert(x, y, 1e-9);

check(a * b, by_hand(a, b));
check(a' * a, by_hand(a', a));
check(by_hand(a, a \ b), b);
check(by_hand(a, inv(a)), full(eye(n)));
definite = a' * a + eye(n);
check(by_hand(definite, definite \ b), b);
factor = chol(definite);
check(by_hand(factor', factor), definite);
check(by_hand(factor, factor \ b), b);
[v, d] = eig(definite);
check(by_hand(v .* diag(d)', v'), definite);
[v, d] = eig(a);
check(by_hand(a, v), v .* diag(d).');
[v, d] = eig(a + a', definite);
check(by_hand(a + a', v), by_hand(definite, v) .* diag(d)');
[u, s, v] = svd(a);
check(by_hand(u .* diag(s)', v'), a);
[q, r] = qr(a);
check(by_hand(q, r), a);

[~, minor] = chol(-definite);
assert(minor, 1);
