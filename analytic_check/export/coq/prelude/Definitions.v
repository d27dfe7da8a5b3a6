(* The words that the theorems use, beyond those of Coq's standard library and of Coquelicot.

   Coq's functions are total: 1 / 0 and ln 0 are some real numbers. So where a claim says that a formula is defined, its
   theorem says that no divisor is zero, that each logarithm has a positive argument, and so on. *)

From Coq Require Import Reals List Lra.
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

(* Functions. *)

Definition sigmoid (x : R) := 1 / (1 + exp (- x)).
Definition softplus (x : R) := ln (1 + exp x).
Definition tanh (x : R) := 1 - 2 / (1 + exp (2 * x)).
Definition relu (x : R) := (x + Rabs x) / 2.
Definition erfc (x : R) := 1 - 2 / sqrt PI * RInt (fun t => exp (- t ^ 2)) 0 x.
Definition if_positive (c a b : R) := if Rlt_dec 0 c then a else b.
Definition heaviside (x : R) := if_positive x 1 0.
Definition real_power (x q : R) := if_positive x (exp (q * ln x)) 0.

Definition erf (x : R) := 1 - erfc x.
Definition swish (x : R) := x * sigmoid x.
Definition mish (x : R) := x * tanh (softplus x).
Definition gelu (x : R) := x * (1 / 2) * erfc (x * - sqrt (1 / 2)).
Definition gelu_tanh (x : R) := x * sigmoid (sqrt (8 / PI) * (x + 8943 / 200000 * x ^ 3)).

Lemma tanh_is_standard x : tanh x = Rtrigo_def.tanh x.
Proof.
  unfold tanh, Rtrigo_def.tanh, sinh, cosh. replace (2 * x) with (x + x) by ring.
  rewrite exp_plus, exp_Ropp. pose proof (exp_pos x). field. split; nra.
Qed.

Lemma relu_is_standard x : relu x = Rmax x 0.
Proof. unfold relu, Rmax, Rabs. destruct (Rcase_abs x), (Rle_dec x 0); lra. Qed.

(* Vectors are lists, and a matrix is the list of its rows. *)

Definition item (v : list R) (i : nat) := nth i v 0.
Definition entry (J : list (list R)) (i j : nat) := item (nth i J nil) j.

Fixpoint with_item (v : list R) (j : nat) (t : R) :=
  match v, j with
  | nil, _ => nil
  | _ :: rest, O => t :: rest
  | x :: rest, S k => x :: with_item rest k t
  end.

(* f 0 + ... + f (n - 1) *)
Fixpoint total (n : nat) (f : nat -> R) := match n with O => 0 | S k => total k f + f k end.

Definition is_jacobian (F : list R -> list R) (p : list R) (J : list (list R)) :=
  forall i, (i < length (F p))%nat -> forall j, (j < length p)%nat ->
    is_derive (fun t => item (F (with_item p j t)) i) (item p j) (entry J i j).

(* The rows 0, ..., r - 1 of a matrix with n columns are linearly independent. *)
Definition independent (r n : nat) (M : nat -> nat -> R) :=
  forall c, (forall j, (j < n)%nat -> total r (fun i => c i * M i j) = 0) -> forall i, (i < r)%nat -> c i = 0.

(* Some r of the m rows are independent, and every row is a combination of those. *)
Definition has_rank (m n : nat) (M : nat -> nat -> R) (r : nat) :=
  exists row : nat -> nat,
    (forall k, (k < r)%nat -> (row k < m)%nat) /\
    independent r n (fun k => M (row k)) /\
    forall i, (i < m)%nat -> exists c, forall j, (j < n)%nat -> M i j = total r (fun k => c k * M (row k) j).

Definition jacobian_has_rank (F : list R -> list R) (p : list R) (r : nat) :=
  exists J, is_jacobian F p J /\ has_rank (length (F p)) (length p) (entry J) r.

(* Functions of one variable. Derive_n is Coquelicot's repeated derivative, and `smooth` says that it exists near x. *)

Definition smooth (f : R -> R) (x : R) := forall k, locally x (ex_derive_n f k).
Definition coefficient (f : R -> R) (x : R) (k : nat) := Derive_n f k x / INR (fact k).

Definition multiplicity (f : R -> R) (x : R) (m : nat) :=
  smooth f x /\ (forall k, (k < m)%nat -> coefficient f x k = 0) /\ coefficient f x m <> 0.
