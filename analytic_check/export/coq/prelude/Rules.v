(* Lemmas that the proofs use. Coq checks them, and no statement depends on them, so a referee need not read this. *)

From Coq Require Import Reals List Lra Psatz Bool.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions.
Open Scope R_scope.

(* Sets of signs: whether x may be negative, zero and positive. *)

Inductive signs := Signs (negative zero positive : bool).

Definition has_sign (s : signs) (x : R) :=
  let (n, z, p) := s in (x < 0 /\ n = true) \/ (x = 0 /\ z = true) \/ (0 < x /\ p = true).

Definition sign_meaning (s : signs) (x : R) :=
  match s with
  | Signs true false false => x < 0
  | Signs true true false => x <= 0
  | Signs false true false => x = 0
  | Signs false true true => 0 <= x
  | Signs false false true => 0 < x
  | Signs true false true => x <> 0
  | Signs true true true => True
  | Signs false false false => False
  end.

Lemma to_sign s x : sign_meaning s x -> has_sign s x.
Proof. destruct s as [[] [] []], (Rtotal_order x 0) as [|[|]]; simpl; intros; try tauto; lra. Qed.

Lemma of_sign {s x} : has_sign s x -> sign_meaning s x.
Proof. destruct s as [[] [] []]; intros [[]|[[]|[]]]; simpl; try discriminate; trivial; lra. Qed.

Ltac each_sign := repeat match goal with
  | s : signs |- _ => destruct s
  | H : has_sign _ _ |- _ => destruct H as [[? ->]|[[? ->]|[? ->]]]
  end.
Ltac sign_of t :=
  unfold has_sign; destruct (Rtotal_order t 0) as [|[|]]; [left | right; left | right; right];
  (split; [assumption | try (exfalso; nra); repeat match goal with b : bool |- _ => destruct b end; reflexivity]).

Lemma any_sign x : has_sign (Signs true true true) x.
Proof. now apply to_sign. Qed.

Lemma sign_wider (t : signs) {s x} : has_sign s x ->
  (let (n, z, p) := s in let (n', z', p') := t in implb n n' && implb z z' && implb p p') = true -> sign_meaning t x.
Proof. intros H K. apply of_sign. each_sign; rewrite !andb_true_iff in K; simpl in *; tauto. Qed.

Lemma sign_both {s t : signs} {x} : has_sign s x -> has_sign t x ->
  has_sign (let (n, z, p) := s in let (n', z', p') := t in Signs (n && n') (z && z') (p && p')) x.
Proof. intros. each_sign; try lra; simpl; tauto. Qed.

Lemma sign_equal {s x y} : x = y -> has_sign s y -> has_sign s x.
Proof. now intros ->. Qed.

Lemma sign_integer k : has_sign (Signs (k <? 0)%Z (k =? 0)%Z (0 <? k)%Z) (IZR k).
Proof. apply to_sign. destruct k; [reflexivity | now apply IZR_lt ..]. Qed.

Lemma sign_neg {s x} : has_sign s x -> has_sign (let (n, z, p) := s in Signs p z n) (- x).
Proof. intros. each_sign; sign_of (- x). Qed.

Definition sum_signs s t :=
  let 'Signs n z p := s in let 'Signs n' z' p' := t in Signs (n || n') (z && z' || n && p' || p && n') (p || p').
Definition product_signs s t :=
  let 'Signs n z p := s in let 'Signs n' z' p' := t in Signs (n && p' || p && n') (z || z') (p && p' || n && n').

Lemma sign_add {s t x y} : has_sign s x -> has_sign t y -> has_sign (sum_signs s t) (x + y).
Proof. intros. each_sign; unfold sum_signs; sign_of (x + y). Qed.

Lemma sign_mul {s t x y} : has_sign s x -> has_sign t y -> has_sign (product_signs s t) (x * y).
Proof. intros. each_sign; unfold product_signs; sign_of (x * y). Qed.

Lemma sign_inv {s x} : has_sign s x -> has_sign s (/ x).
Proof.
  intros. each_sign; simpl; [left | right; left | right; right]; split; trivial.
  - now apply Rinv_lt_0_compat.
  - subst. apply Rinv_0.
  - now apply Rinv_0_lt_compat.
Qed.

Lemma sign_even k {s x} : has_sign s x -> has_sign (let (n, z, p) := s in Signs false z (n || p)) (x ^ (2 * S k)).
Proof.
  intros. rewrite pow_mult. pose proof (pow_lt (x ^ 2) (S k)) as K. each_sign.
  - right; right. split; [apply K; nra | reflexivity].
  - right; left. split; [subst; simpl; ring | reflexivity].
  - right; right. split; [apply K; nra | apply orb_true_r].
Qed.

Lemma sign_odd k {s x} : has_sign s x -> has_sign s (x ^ S (2 * k)).
Proof.
  intros. rewrite <- tech_pow_Rmult, pow_mult. pose proof (pow_lt (x ^ 2) k) as K.
  each_sign; [left | right; left | right; right]; split; trivial; [| subst; ring |]; assert (0 < x ^ 2) as P%K; nra.
Qed.

Lemma sigmoid_pos x : 0 < sigmoid x.
Proof. pose proof (exp_pos (- x)). apply Rdiv_lt_0_compat; lra. Qed.

Lemma softplus_pos x : 0 < softplus x.
Proof. pose proof (exp_pos x). rewrite <- ln_1. apply ln_increasing; lra. Qed.

Lemma heaviside_nonneg x : 0 <= heaviside x.
Proof. unfold heaviside, if_positive. destruct Rlt_dec; lra. Qed.

Lemma sign_relu {s x} : has_sign s x -> has_sign (let (n, z, p) := s in Signs false (n || z) p) (relu x).
Proof. intros. unfold relu, Rabs. destruct (Rcase_abs x); each_sign; match goal with |- _ _ ?t => sign_of t end. Qed.

Lemma sign_sqrt {s x} : has_sign s x -> has_sign (let (n, z, p) := s in Signs false (n || z) p) (sqrt x).
Proof. intros. pose proof (sqrt_neg_0 x). pose proof (sqrt_lt_R0 x). each_sign; sign_of (sqrt x). Qed.

Lemma sign_real_power q {s x} :
  has_sign s x -> has_sign (let (n, z, p) := s in Signs false (n || z) p) (real_power x q).
Proof.
  intros. pose proof (exp_pos (q * ln x)). unfold real_power, if_positive.
  destruct Rlt_dec; each_sign; match goal with |- _ _ ?t => sign_of t end.
Qed.

Lemma sign_increasing f {s x} : f 0 = 0 -> (forall a b, a < b -> f a < f b) -> has_sign s x -> has_sign s (f x).
Proof. intros Z K H. pose proof (K x 0). pose proof (K 0 x). each_sign; simpl; subst; intuition lra. Qed.

Lemma tanh_0 : tanh 0 = 0.
Proof. unfold tanh. rewrite Rmult_0_r, exp_0. field. Qed.

Lemma tanh_increasing a b : a < b -> tanh a < tanh b.
Proof.
  intros. pose proof (exp_pos (2 * a)). assert (exp (2 * a) < exp (2 * b)) by (apply exp_increasing; lra).
  assert (/ (1 + exp (2 * b)) < / (1 + exp (2 * a))) by (apply Rinv_lt_contravar; nra). unfold tanh. lra.
Qed.

Definition sign_tanh {s x} := @sign_increasing tanh s x tanh_0 tanh_increasing.
Definition sign_atan {s x} := @sign_increasing atan s x atan_0 atan_increasing.

Lemma lt_by_gap {a b} : 0 < b - a -> a < b. Proof. lra. Qed.
Lemma le_by_gap {a b} : 0 <= b - a -> a <= b. Proof. lra. Qed.
Lemma ne_by_gap {a b} : b - a <> 0 -> a <> b. Proof. lra. Qed.
Lemma eq_by_gap {a b} : b - a = 0 -> a = b. Proof. lra. Qed.
Lemma gap_of_lt {a b} : a < b -> 0 < b - a. Proof. lra. Qed.
Lemma gap_of_le {a b} : a <= b -> 0 <= b - a. Proof. lra. Qed.
Lemma gap_of_ne {a b} : a <> b -> b - a <> 0. Proof. lra. Qed.
Lemma gap_of_eq {a b} : a = b -> b - a = 0. Proof. lra. Qed.

(* Identities of the functions. *)

Lemma equal_through {a b c d : R} : a = b -> b = c -> d = c -> a = d.
Proof. congruence. Qed.

Lemma factor_nonzero {a u v} : a = u * v -> a <> 0 -> u <> 0.
Proof. intros -> H ->. lra. Qed.

Lemma factor_positive {a u v} : a = u * v -> 0 < a -> 0 < v -> 0 < u.
Proof. nra. Qed.

Lemma sigmoid_neg x : sigmoid (- x) = 1 - sigmoid x.
Proof. unfold sigmoid. rewrite Ropp_involutive, exp_Ropp. pose proof (exp_pos x). field. lra. Qed.

Lemma tanh_neg x : tanh (- x) = - tanh x.
Proof. unfold tanh. rewrite <- Ropp_mult_distr_r, exp_Ropp. pose proof (exp_pos (2 * x)). field. lra. Qed.

Lemma exp_neg x : exp (- x) = 1 / exp x.
Proof. rewrite exp_Ropp. lra. Qed.

Lemma softplus_neg x : softplus (- x) = softplus x - x.
Proof.
  unfold softplus. pose proof (exp_pos x). rewrite <- (ln_exp x) at 3. rewrite <- ln_div, exp_Ropp by lra.
  f_equal. field. lra.
Qed.

Lemma relu_neg x : relu (- x) = relu x - x.
Proof. unfold relu. rewrite Rabs_Ropp. field. Qed.

Lemma relu_scaled c x : 0 < c -> relu (c * x) = c * relu x.
Proof. intros. unfold relu. rewrite Rabs_mult, (Rabs_pos_eq c) by lra. field. Qed.

Lemma relu_above x : 0 <= x -> relu x = x.
Proof. intros. unfold relu. rewrite Rabs_pos_eq; lra. Qed.

Lemma relu_below x : x <= 0 -> relu x = 0.
Proof. intros. unfold relu. rewrite Rabs_left1; lra. Qed.

Lemma if_above c a b : 0 < c -> if_positive c a b = a.
Proof. unfold if_positive. now destruct Rlt_dec. Qed.

Lemma if_below c a b : c <= 0 -> if_positive c a b = b.
Proof. unfold if_positive. destruct Rlt_dec; lra. Qed.

Lemma sigmoid_0 : sigmoid 0 = 1 / 2.
Proof. unfold sigmoid. rewrite Ropp_0, exp_0. field. Qed.

Lemma softplus_0 : softplus 0 = ln 2.
Proof. unfold softplus. now rewrite exp_0. Qed.

Lemma sin_squared x : sin x ^ 2 = 1 - cos x ^ 2.
Proof. pose proof (sin2_cos2 x). unfold Rsqr in *. lra. Qed.

Lemma sqrt_unique a r : 0 <= r -> a = r ^ 2 -> sqrt a = r.
Proof. intros H ->. now apply sqrt_pow2. Qed.

Lemma sqrt_squared a m q : 0 <= a -> a * m ^ 2 = q -> (sqrt a * m) ^ 2 = q.
Proof. intros H <-. now rewrite Rpow_mult_distr, pow2_sqrt. Qed.

Lemma unscaled a m : m <> 0 -> a = a * m / m.
Proof. intros. now field. Qed.

Lemma erfc_0 : erfc 0 = 1.
Proof. unfold erfc. rewrite RInt_point. unfold zero; simpl. ring. Qed.

Lemma erfc_slope (x : R) : is_derive erfc x (- 2 / sqrt PI * exp (- x ^ 2)).
Proof.
  assert (C : forall t : R, continuous (fun t => exp (- (t * (t * 1)))) t).
  { intros. apply (ex_derive_continuous (fun t => exp (- (t * (t * 1))))). now auto_derive. }
  unfold erfc. auto_derive; [| simpl; unfold Rdiv; ring]. repeat split.
  - apply (ex_RInt_continuous (V := R_CompleteNormedModule)). intros. apply C.
  - apply filter_forall. intros. apply continuity_pt_filterlim, C.
Qed.

Lemma mean_value (f g : R -> R) a b : a < b -> (forall x, a <= x <= b -> is_derive f x (g x)) ->
  exists c, f b - f a = g c * (b - a) /\ a < c < b.
Proof. intros L D. apply MVT_cor2; trivial. intros. now apply is_derive_Reals, D. Qed.

Lemma erfc_decreasing a b : a <= b -> erfc b <= erfc a.
Proof.
  intros [L | ->]; [| lra]. destruct (mean_value _ _ a b L (fun x _ => erfc_slope x)) as [c [E _]].
  pose proof (exp_pos (- c ^ 2)). pose proof (Rinv_0_lt_compat _ (sqrt_lt_R0 _ PI_RGT_0)).
  assert (0 < / sqrt PI * exp (- c ^ 2)) by nra. nra.
Qed.

Lemma erfc_between {x a b lo hi} : a <= x <= b -> lo <= erfc b -> erfc a <= hi -> lo <= erfc x <= hi.
Proof. intros [A%erfc_decreasing B%erfc_decreasing]. lra. Qed.

Lemma erfc_neg x : erfc (- x) = 2 - erfc x.
Proof.
  assert (D : forall t : R, is_derive (fun t => erfc (- t) + erfc t) t 0).
  { intros. auto_derive; [repeat split; eexists; apply erfc_slope |].
    rewrite !(is_derive_unique _ _ _ (erfc_slope _)). replace ((- t) ^ 2) with (t ^ 2); ring. }
  pose proof (fun a b L => mean_value _ (fun _ => 0) a b L (fun t _ => D t)) as M.
  destruct (Rtotal_order x 0) as [L | [-> | L]]; try destruct (M _ _ L) as [c [E _]]; rewrite Ropp_0, erfc_0 in *; lra.
Qed.

(* Derivatives. A formula in one variable is spelled out as a tree, whose slope Coq computes. *)

Inductive function := Exp | Ln | Sin | Cos | Atan | Erfc | Tanh | Sigmoid | Softplus | Relu | Heaviside | Sqrt
  | Neg | Pow (n : nat) | RealPower (q : R).
Inductive tree := Moving | Still (c : R) | Call (f : function) (a : tree)
  | Add (a b : tree) | Sub (a b : tree) | Mul (a b : tree) | Div (a b : tree).

Definition value_of f x :=
  match f with
  | Exp => exp x | Ln => ln x | Sin => sin x | Cos => cos x | Atan => atan x | Erfc => erfc x | Tanh => tanh x
  | Sigmoid => sigmoid x | Softplus => softplus x | Relu => relu x | Heaviside => heaviside x | Sqrt => sqrt x
  | Neg => - x | Pow n => x ^ n | RealPower q => real_power x q
  end.

Definition slope_of f x :=
  match f with
  | Exp => exp x | Ln => 1 / x | Sin => cos x | Cos => - sin x | Atan => 1 / (1 + x ^ 2)
  | Erfc => - 2 / sqrt PI * exp (- x ^ 2) | Tanh => 1 - tanh x ^ 2 | Sigmoid => sigmoid x * (1 - sigmoid x)
  | Softplus => sigmoid x | Relu => heaviside x | Heaviside => 0 | Sqrt => 1 / (2 * sqrt x)
  | Neg => - 1 | Pow n => IZR (Z.of_nat n) * x ^ pred n | RealPower q => q * real_power x q / x
  end.

Definition demand f x :=
  match f with Ln | Sqrt | RealPower _ => (0 < x) :: nil | Relu | Heaviside => (x <> 0) :: nil | _ => nil end.

Fixpoint value e x :=
  match e with
  | Moving => x | Still c => c | Call f a => value_of f (value a x)
  | Add a b => value a x + value b x | Sub a b => value a x - value b x
  | Mul a b => value a x * value b x | Div a b => value a x / value b x
  end.

Definition is_still e := match e with Still _ => true | _ => false end.
Definition times c e (s : R) := match e with Moving => c | _ => c * s end.

Fixpoint slope e x :=
  match e with
  | Moving => 1 | Still _ => 0 | Call f a => times (slope_of f (value a x)) a (slope a x)
  | Add a b => if is_still a then slope b x else if is_still b then slope a x else slope a x + slope b x
  | Sub a b => if is_still a then - slope b x else if is_still b then slope a x else slope a x - slope b x
  | Mul a b =>
      if is_still a then times (value a x) b (slope b x) else if is_still b then times (value b x) a (slope a x)
      else times (value b x) a (slope a x) + times (value a x) b (slope b x)
  | Div a b =>
      if is_still b then slope a x / value b x
      else (slope a x - value a x / value b x * slope b x) / value b x
  end.

Fixpoint demands e x : list Prop :=
  match e with
  | Moving | Still _ => nil | Call f a => demands a x ++ demand f (value a x)
  | Add a b | Sub a b | Mul a b => demands a x ++ demands b x
  | Div a b => demands a x ++ demands b x ++ if is_still b then nil else (value b x <> 0) :: nil
  end.

Definition all_of := fold_right and True.

Lemma all_of_app a b : all_of (a ++ b) -> all_of a /\ all_of b.
Proof. induction a; simpl; tauto. Qed.

Lemma derive_above (f g : R -> R) x d : 0 < x -> (forall t, 0 < t -> g t = f t) -> is_derive g x d -> is_derive f x d.
Proof. intros H E. apply is_derive_ext_loc. now apply (filter_imp _ _ E), open_gt. Qed.

Lemma derive_below (f g : R -> R) x d : x < 0 -> (forall t, t < 0 -> g t = f t) -> is_derive g x d -> is_derive f x d.
Proof. intros H E. apply is_derive_ext_loc. now apply (filter_imp _ _ E), open_lt. Qed.

Lemma slope_of_correct f (x : R) : all_of (demand f x) -> is_derive (value_of f) x (slope_of f x).
Proof.
  pose proof (exp_pos x). pose proof (exp_pos (- x)). pose proof (exp_pos (2 * x)).
  destruct f; unfold value_of, slope_of; intros D; simpl in D; try apply proj1 in D;
    try solve [unfold tanh, sigmoid, softplus; auto_derive; [trivial; lra | rewrite ?exp_Ropp; field; repeat split; nra]].
  - apply erfc_slope.
  - unfold heaviside. destruct (Rdichotomy _ _ D); [rewrite if_below by lra | rewrite if_above by lra].
    + apply (derive_below _ (fun _ => 0)); trivial; [intros; rewrite relu_below; lra | now auto_derive].
    + apply (derive_above _ (fun t => t)); trivial; [intros; rewrite relu_above; lra | now auto_derive].
  - unfold heaviside. destruct (Rdichotomy _ _ D).
    + apply (derive_below _ (fun _ => 0)); trivial; [intros; rewrite if_below; lra | now auto_derive].
    + apply (derive_above _ (fun _ => 1)); trivial; [intros; rewrite if_above; lra | now auto_derive].
  - now auto_derive.
  - auto_derive; trivial. rewrite <- INR_IZR_INZ. destruct n; simpl; ring.
  - unfold real_power. rewrite if_above by trivial. apply (derive_above _ (fun t => exp (q * ln t))); trivial.
    + intros. now rewrite if_above.
    + auto_derive; trivial. field. lra.
Qed.

Lemma times_correct c e x : times c e (slope e x) = c * slope e x.
Proof. destruct e; simpl; ring. Qed.

Lemma still_slope e x : is_still e = true -> slope e x = 0.
Proof. now destruct e. Qed.

Lemma derive_equal {f : R -> R} {x a b : R} : is_derive f x a -> a = b -> is_derive f x b.
Proof. now intros H <-. Qed.

Theorem slope_correct e (x : R) : all_of (demands e x) -> is_derive (value e) x (slope e x).
Proof.
  induction e as [| c | f a A | a A b B | a A b B | a A b B | a A b B]; simpl; intros D;
    try (apply all_of_app in D as [D1 D]; specialize (A D1); pose proof (still_slope a x) as Sa);
    try pose proof (still_slope b x) as Sb; rewrite ?times_correct.
  1, 2: now auto_derive.
  - rewrite Rmult_comm. exact (is_derive_comp _ _ _ _ _ (slope_of_correct _ _ D) A).
  - apply (derive_equal (is_derive_plus _ _ _ _ _ A (B D))). unfold plus; simpl.
    destruct (is_still a), (is_still b); rewrite ?Sa, ?Sb by trivial; ring.
  - apply (derive_equal (is_derive_minus _ _ _ _ _ A (B D))). unfold minus, plus, opp; simpl.
    destruct (is_still a), (is_still b); rewrite ?Sa, ?Sb by trivial; ring.
  - apply (derive_equal (is_derive_mult _ _ _ _ _ A (B D) Rmult_comm)). unfold plus, mult; simpl.
    destruct (is_still a), (is_still b); rewrite ?Sa, ?Sb by trivial; ring.
  - apply all_of_app in D as [D2%B D]. destruct (is_still b) eqn:E.
    + destruct b; try discriminate. exact (is_derive_scal_l _ _ _ (/ c) A).
    + destruct D as [D _]. apply (derive_equal (is_derive_div _ _ _ _ _ A D2 D)). now field.
Qed.

(* Conversion compares the arguments of these before it unfolds them. *)
Global Strategy 100 [sigmoid softplus tanh relu erfc if_positive heaviside real_power exp ln sin cos atan sqrt PI
  Rabs Rminus Rdiv pow IZR].
