(* Lemmas for the proofs of inequalities. No statement depends on them, so a referee need not read this. *)

From Coq Require Import Reals List Lra Psatz.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions Rules.
Open Scope R_scope.

Lemma has_a_name (x : R) : exists z, x = z.
Proof. now exists x. Qed.

Lemma times_inverse {b} : b <> 0 -> 1 / b * b = 1.
Proof. intros. now field. Qed.

Lemma weakly {f : R -> R} : (forall a b, a < b -> f a < f b) -> forall a b, a <= b -> f a <= f b.
Proof. intros K a b [H%K | ->]; lra. Qed.

Lemma sigmoid_increasing a b : a < b -> sigmoid a < sigmoid b.
Proof.
  intros. pose proof (exp_pos (- b)). assert (exp (- b) < exp (- a)) by (apply exp_increasing; lra).
  assert (/ (1 + exp (- a)) < / (1 + exp (- b))) by (apply Rinv_lt_contravar; nra). unfold sigmoid. lra.
Qed.

Lemma softplus_increasing a b : a < b -> softplus a < softplus b.
Proof. intros H%exp_increasing. pose proof (exp_pos a). apply ln_increasing; lra. Qed.

Lemma relu_monotone a b : a <= b -> relu a <= relu b.
Proof. unfold relu, Rabs. destruct (Rcase_abs a), (Rcase_abs b); lra. Qed.

Lemma relu_at_least x : x <= relu x.
Proof. unfold relu. pose proof (Rle_abs x). lra. Qed.

Lemma ln_monotone a b : 0 < a -> a <= b -> ln a <= ln b.
Proof. intros P [H%(ln_increasing _ _ P) | ->]; lra. Qed.

Lemma sigmoid_range x : 0 < sigmoid x < 1.
Proof. pose proof (sigmoid_pos x). pose proof (sigmoid_pos (- x)). rewrite sigmoid_neg in *. lra. Qed.

Lemma tanh_range x : -1 < tanh x < 1.
Proof. pose proof (sigmoid_range (- (2 * x))). unfold sigmoid, tanh in *. rewrite Ropp_involutive in *. lra. Qed.

Lemma sin_range x : -1 <= sin x <= 1. Proof. apply SIN_bound. Qed.
Lemma cos_range x : -1 <= cos x <= 1. Proof. apply COS_bound. Qed.
Lemma atan_range x : - (PI / 2) < atan x < PI / 2. Proof. pose proof (atan_bound x). lra. Qed.

Lemma heaviside_range x : 0 <= heaviside x <= 1.
Proof. unfold heaviside, if_positive. destruct Rlt_dec; lra. Qed.

Lemma sign_of_exponent s k x : 0 < k -> sign_meaning s (exp (k * x) - 1) -> sign_meaning s x.
Proof.
  intros K. pose proof (exp_increasing (k * x) 0) as L. pose proof (exp_increasing 0 (k * x)) as G. rewrite exp_0 in *.
  destruct (Rtotal_order x 0) as [N | [-> | N]];
    [specialize (L ltac:(nra)) | rewrite Rmult_0_r, exp_0 | specialize (G ltac:(nra))];
    destruct s as [[] [] []]; simpl; trivial; lra.
Qed.

(* The mean value theorem, for a formula that is continuous up to the ends. *)

Definition mild f x := match f with Sqrt | Relu => nil | _ => demand f x end.

Fixpoint continuity_demands e x : list Prop :=
  match e with
  | Moving | Still _ => nil | Call f a => continuity_demands a x ++ mild f (value a x)
  | Add a b | Sub a b | Mul a b => continuity_demands a x ++ continuity_demands b x
  | Div a b => continuity_demands a x ++ continuity_demands b x ++ if is_still b then nil else (value b x <> 0) :: nil
  end.

Lemma value_of_continuous f (x : R) : all_of (mild f x) -> continuity_pt (value_of f) x.
Proof.
  intros D. apply continuity_pt_filterlim.
  destruct f; try exact (ex_derive_continuous _ _ (ex_intro _ _ (slope_of_correct _ x D))).
  - apply continuity_pt_filterlim. unfold value_of, relu. reg.
  - apply continuous_sqrt.
Qed.

Lemma value_continuous e (x : R) : all_of (continuity_demands e x) -> continuity_pt (value e) x.
Proof.
  induction e as [| c | f a A | a A b B | a A b B | a A b B | a A b B]; simpl; intros D;
    try apply all_of_app in D as [D1%A D].
  1, 2: reg.
  - exact (continuity_pt_comp _ _ _ D1 (value_of_continuous _ _ D)).
  - exact (continuity_pt_plus _ _ _ D1 (B D)).
  - exact (continuity_pt_minus _ _ _ D1 (B D)).
  - exact (continuity_pt_mult _ _ _ D1 (B D)).
  - apply all_of_app in D as [D2%B D]. destruct (is_still b) eqn:E.
    + destruct b; try discriminate. apply (continuity_pt_mult _ (fun _ => / c) _ D1). reg.
    + exact (continuity_pt_div _ _ _ D1 D2 (proj1 D)).
Qed.

Section Rise.
  Variables (s : signs) (e : tree) (a b : R).
  Let continuous := forall x, a <= x <= b -> all_of (continuity_demands e x).
  Let sloped := forall x, a < x < b -> all_of (demands e x) /\ sign_meaning s (slope e x).

  Lemma strict_rise : a < b -> continuous -> sloped -> sign_meaning s (value e b - value e a).
  Proof.
    intros L C S.
    assert (D : forall x, a < x < b -> derivable_pt_lim (value e) x (slope e x))
      by (intros; now apply is_derive_Reals, slope_correct, S).
    destruct (MVT (value e) id a b (fun x H => exist _ _ (D x H)) (fun x _ => derivable_pt_id x) L) as (c & H & E).
    - intros. now apply value_continuous, C.
    - intros. reg.
    - rewrite derive_pt_id in E. unfold id in E. simpl in E. destruct (S c H) as [_ K].
      replace (value e b - value e a) with ((b - a) * slope e c) by lra.
      destruct s as [[] [] []]; simpl in *; trivial; nra.
  Qed.

  Lemma weak_rise : a <= b -> continuous -> sloped ->
    sign_meaning (let (n, _, p) := s in Signs n true p) (value e b - value e a).
  Proof.
    intros [L | E] C S; [pose proof (strict_rise L C S) | rewrite E]; destruct s as [[] [] []]; simpl in *; trivial; lra.
  Qed.
End Rise.

(* Bounds that are sharp far out. *)

Lemma ln_above u m : 0 < u -> 0 < m -> ln u <= ln m + (u - m) / m.
Proof.
  intros U M. pose proof (exp_ineq1_le (ln (u / m))) as H. rewrite exp_ln, ln_div in H by (trivial; now apply Rdiv_lt_0_compat).
  replace ((u - m) / m) with (u / m - 1) by (field; lra). lra.
Qed.

Lemma ln_below u m : 0 < u -> 0 < m -> ln m + (u - m) / u <= ln u.
Proof. intros U M. pose proof (ln_above m u M U). lra. Qed.

Lemma atan_small u : 0 < u -> u / (1 + u ^ 2) <= atan u <= u.
Proof.
  intros U. destruct (mean_value atan (fun x => / (1 + x ^ 2)) 0 u U) as (c & E & C).
  - intros. apply is_derive_Reals, derivable_pt_lim_atan.
  - rewrite atan_0 in E. assert (/ (1 + u ^ 2) <= / (1 + c ^ 2) <= / 1) by (split; apply Rinv_le_contravar; nra). nra.
Qed.

Lemma atan_right u : 0 < u -> PI / 2 - 1 / u <= atan u <= PI / 2 - u / (1 + u ^ 2).
Proof.
  intros U. pose proof (atan_small _ (Rinv_0_lt_compat _ U)) as H. rewrite atan_inv in H by trivial.
  replace (/ u / (1 + (/ u) ^ 2)) with (u / (1 + u ^ 2)) in H by (field; nra). lra.
Qed.

Lemma atan_left u : u < 0 -> - (PI / 2) - u / (1 + u ^ 2) <= atan u <= - (PI / 2) - 1 / u.
Proof.
  intros U. pose proof (atan_right (- u) ltac:(lra)) as H. unfold Rdiv in *. rewrite atan_opp, Rinv_opp in H.
  replace ((- u) ^ 2) with (u ^ 2) in H by ring. lra.
Qed.

Lemma le_by_squares a b : 0 <= b -> a ^ 2 <= b ^ 2 -> a <= b. Proof. nra. Qed.
Lemma lt_by_squares a b : 0 <= b -> a ^ 2 < b ^ 2 -> a < b. Proof. nra. Qed.

Lemma quadratic_lt a b c z : 0 < a -> 0 < c -> 0 < 4 * a * c - b ^ 2 -> 0 < a * z ^ 2 + b * z + c.
Proof. intros. pose proof (pow2_ge_0 (2 * a * z + b)). apply (Rmult_lt_reg_l a); lra. Qed.

Lemma quadratic_le a b c z : 0 <= a -> 0 <= c -> 0 <= 4 * a * c - b ^ 2 -> 0 <= a * z ^ 2 + b * z + c.
Proof.
  intros [A | <-] C D; [| replace b with 0 by nra; lra].
  pose proof (pow2_ge_0 (2 * a * z + b)). apply (Rmult_le_reg_l a); lra.
Qed.
